#include "formats/power/nvidia/dcgmi.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "formats/power/log_rows.hpp"
#include "formats/power/log_table.hpp"
#include "formats/text/characters.hpp"

namespace wattline::formats {
namespace {

/// The short names of DCGM's fields 156, 157 and 155. The last is a one-second mean on recent GPUs, so it
/// comes last.
constexpr std::array<KnownField, 3> fields{
    {{"totec", {Quantity::energy, 1e-3}}, {"powinst", watts}, {"power", watts}}};

bool is_dcgmi_header(const Header& header) {
  const auto entity = header.find({"entity"});
  // A table of someone's own may have a column of that name too, but then it states its units.
  return entity && *entity <= 1 && header.columns.size() > *entity + 1 &&
         std::ranges::all_of(std::span(header.columns).subspan(*entity),
                             [](const Column& column) { return column.unit.empty(); });
}

/// Leaves a GPU's number as its entity. MIG instances repeat their GPU's power, and the line below the header
/// has units for only some columns, so both are passed over.
bool mend_row(std::vector<std::string_view>& cells) {
  constexpr std::size_t most_cells_of_a_time = 2;
  const auto last =
      cells.begin() + static_cast<std::ptrdiff_t>(std::min(cells.size(), most_cells_of_a_time + 1));
  const auto entity = std::find_if_not(cells.begin(), last, starts_with_digit);
  if (entity == last) return true;
  const std::string kind = to_lower(entity->substr(0, entity->find(' ')));
  if (kind == "gpu" && entity->size() == kind.size() && cells.size() > 1) cells.erase(entity);
  return kind != "id" && !kind.starts_with("gpu-") && kind != "cpu" && kind != "core" && kind != "switch" &&
         kind != "link";
}

}  // namespace

std::optional<Recording> read_dcgmi(LineReader& lines, const ImportOptions& options) {
  auto layout = find_log_table(lines, is_dcgmi_header, options);
  if (!layout) return std::nullopt;
  const auto names_a_gpu = [](const auto& row) {
    return std::ranges::any_of(row, [](const std::string& cell) { return contains(cell, "GPU"); });
  };
  if (!layout->sample.empty() && std::ranges::none_of(layout->sample, names_a_gpu)) return std::nullopt;
  if (!layout->header.find({"totec", "powinst", "power"})) {
    throw Error::at_line(lines.file(), layout->header_line,
                         "there is no power column, only " + layout->header.names(),
                         "add the fields 155 (power) and 156 (energy) to dcgmi dmon -e");
  }
  layout->mend_row = mend_row;
  TableReader table(lines, std::move(*layout));
  const Header& header = table.header();
  PowerLog log = read_log_rows(
      table,
      {find_time_column(header, options), header.find({"entity"}), known_columns(table, fields, options)},
      options);
  log.settle_times(true);
  for (auto& device : log.devices()) log.add_gpu(device, numbered_gpu(device.label, "NVIDIA"), "dcgmi");
  return log.finish("add the field 156 (energy) to dcgmi dmon -e");
}

}  // namespace wattline::formats
