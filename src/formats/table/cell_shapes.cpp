#include "formats/table/cell_shapes.hpp"

#include <algorithm>

#include "formats/text/characters.hpp"

namespace wattline::formats {
namespace {

std::size_t whole_part(std::string_view cell) {
  const auto is_mark = [](char c) { return c == '.' || c == ','; };
  const auto mark = std::find_if(cell.rbegin(), cell.rend(), is_mark);
  return mark == cell.rend() ? cell.size() : static_cast<std::size_t>(cell.rend() - mark) - 1;
}

}  // namespace

void CellShapes::learn(std::string_view cell) {
  saw_any_ = true;
  if (!starts_with_digit(cell)) {
    shortest_text_ = std::min(shortest_text_, cell.size());
    return;
  }
  const std::size_t whole = whole_part(cell);
  longest_whole_part_ = std::max(longest_whole_part_, whole);
  saw_integer_ = saw_integer_ || whole == cell.size();
  if (whole < cell.size()) shortest_fraction_ = std::min(shortest_fraction_, cell.size() - whole);
}

bool CellShapes::looks_whole(std::string_view cell) const {
  if (!saw_any_) return true;
  if (!starts_with_digit(cell)) return cell.size() >= shortest_text_;
  const std::size_t whole = whole_part(cell);
  if (whole == cell.size()) return saw_integer_ && (whole >= longest_whole_part_ || is_letter(cell.back()));
  return cell.size() - whole >= (shortest_fraction_ == none ? 2 : shortest_fraction_);
}

}  // namespace wattline::formats
