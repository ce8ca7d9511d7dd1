#include "analysis/job/host_list.hpp"

#include <algorithm>

#include "base/formatted.hpp"
#include "base/text.hpp"

namespace wattline {
namespace {

using Names = std::vector<std::string>;

constexpr std::int64_t most_names = 1'000'000;

/// Each stem with each number of "08-10,12", which keeps the width of its lower bound.
Names with_numbers(const Names& stems, std::string_view ranges) {
  Names names;
  for (const std::string& stem : stems) {
    for (const std::string_view range : split(ranges, ',')) {
      const auto bounds = split(range, '-');
      const auto low = parse_integer(bounds.front());
      const auto high = parse_integer(bounds.back());
      if (bounds.size() > 2 || !low || !high || *high < *low || *high - *low > most_names - std::ssize(names))
        return {};
      for (std::int64_t step = 0; step <= *high - *low; ++step)
        names.push_back(formatted("{}{:0{}}", stem, *low + step, bounds.front().size()));
    }
  }
  return names;
}

}  // namespace

Names expand_host_list(std::string_view list) {
  Names all;
  while (!list.empty()) {
    Names names{""};
    while (!list.empty() && list.front() != ',') {
      const std::size_t end =
          list.front() == '[' ? list.find(']') : std::min(list.find_first_of("[,"), list.size());
      if (end == std::string_view::npos) return {};
      if (list.front() == '[') {
        names = with_numbers(names, list.substr(1, end - 1));
        list.remove_prefix(end + 1);
      } else {
        for (std::string& name : names) name += list.substr(0, end);
        list.remove_prefix(end);
      }
    }
    if (names.empty() || names.front().empty() || std::ssize(all) > most_names) return {};
    all.insert(all.end(), names.begin(), names.end());
    if (!list.empty()) list.remove_prefix(1);
  }
  return all;
}

}  // namespace wattline
