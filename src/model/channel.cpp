#include "model/channel.hpp"

#include "model/enum_names.hpp"

namespace wattline {
namespace {

constexpr std::array<std::string_view, 9> quantity_names{"energy",      "power",     "power_cap",
                                                         "temperature", "frequency", "utilisation",
                                                         "throttle",    "cpu_time",  "other"};
static_assert(quantity_names.size() == static_cast<std::size_t>(Quantity::other) + 1);

}  // namespace

void Channel::add_failure(Nanos time, std::string_view reason) {
  const bool continues = !failures.empty() && failures.back().reason == reason &&
                         (readings.empty() || readings.back().time < failures.back().when.start);
  if (continues) {
    failures.back().when.end = time;
    ++failures.back().count;
  } else {
    failures.push_back({{time, time}, 1, std::string(reason)});
  }
}

std::string_view name_of(Quantity quantity) {
  return quantity_names.at(static_cast<std::size_t>(quantity));
}

Quantity quantity_named(std::string_view name) {
  return enumerator_named(quantity_names, name, Quantity::other);
}

}  // namespace wattline
