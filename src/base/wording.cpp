#include "base/wording.hpp"

#include "base/formatted.hpp"
#include "base/text.hpp"

namespace wattline {

std::string counted_noun(std::uint64_t count, std::string_view noun) {
  return formatted("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string quoted_name(std::string_view name) {
  std::size_t longest = 60;
  if (name.size() <= longest) return formatted("'{}'", name);
  while (longest > 0 && (static_cast<unsigned char>(name[longest]) & 0xC0U) == 0x80) --longest;
  return formatted("'{}...'", name.substr(0, longest));
}

std::string first_few(const std::vector<std::string>& items) {
  constexpr std::size_t few = 5;
  if (items.size() <= few) return join(items, ", ");
  return formatted("{} and {} more", join({items.begin(), items.begin() + few}, ", "), items.size() - few);
}

}  // namespace wattline
