#include "render/messages.hpp"

#include <algorithm>
#include <map>

#include "base/formatted.hpp"
#include "base/text.hpp"
#include "render/text_table.hpp"

namespace wattline {

std::string command_line(const std::vector<std::string>& words) {
  std::vector<std::string> quoted(words.size());
  std::ranges::transform(words, quoted.begin(), shell_quoted);
  return printable(join(quoted, " "));
}

std::string warning_lines(const Warnings& warnings, std::string_view lead, const TerminalStyle& style,
                          std::size_t most_of_a_kind) {
  std::string text;
  std::map<std::string_view, std::size_t> counts;
  for (const Warning& warning : warnings) {
    if (++counts[warning.code] <= most_of_a_kind) text += wrapped(lead, warning.message, style);
  }
  for (const auto& [code, count] : counts) {
    if (count > most_of_a_kind)
      text += wrapped(
          lead, formatted("and {} more of the kind {}; --json has all", count - most_of_a_kind, code), style);
  }
  return text;
}

}  // namespace wattline
