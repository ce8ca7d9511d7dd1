#include "formats/text/units.hpp"

#include <array>
#include <string>
#include <utility>

#include "base/text.hpp"

namespace wattline::formats {
namespace {

template <typename Value, std::size_t Count>
using Names = std::array<std::pair<std::string_view, Value>, Count>;

// Both the micro sign and the Greek letter are in use, and the sign in Latin-1.
constexpr Names<double, 12> prefixes{{{"", 1},
                                      {"k", 1e3},
                                      {"kilo", 1e3},
                                      {"m", 1e-3},
                                      {"milli", 1e-3},
                                      {"u", 1e-6},
                                      {"\u00b5", 1e-6},
                                      {"\u03bc", 1e-6},
                                      {"\xb5", 1e-6},
                                      {"micro", 1e-6},
                                      {"n", 1e-9},
                                      {"nano", 1e-9}}};

constexpr Names<Unit, 7> base_units{{{"w", watts},
                                     {"watt", watts},
                                     {"watts", watts},
                                     {"j", joules},
                                     {"joule", joules},
                                     {"joules", joules},
                                     {"wh", {Quantity::energy, 3600}}}};

/// The factor of the prefix in `name`, if the rest of it is `base`.
std::optional<double> prefix_before(std::string_view name, std::string_view base) {
  if (!name.ends_with(base)) return std::nullopt;
  name.remove_suffix(base.size());
  for (const auto& [prefix, factor] : prefixes) {
    if (prefix == name) return factor;
  }
  return std::nullopt;
}

}  // namespace

std::optional<Unit> unit_named(std::string_view name) {
  if (name.starts_with('M') && name.size() <= 3) return std::nullopt;
  const std::string lower = to_lower(name);
  for (const auto& [base, unit] : base_units) {
    if (const auto factor = prefix_before(lower, base)) return Unit{unit.quantity, unit.scale * *factor};
  }
  return std::nullopt;
}

std::optional<Nanos> time_unit_named(std::string_view name) {
  const std::string lower = to_lower(name);
  if (lower == "min" || lower == "minutes") return 60 * second;
  if (lower == "h" || lower == "hours") return 3600 * second;
  if (lower == "days") return 86'400 * second;
  for (const std::string_view base : {"s", "sec", "secs", "second", "seconds"}) {
    const auto factor = prefix_before(lower, base);
    if (factor && *factor <= 1) return from_seconds(*factor);
  }
  return std::nullopt;
}

}  // namespace wattline::formats
