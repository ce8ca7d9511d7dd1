#include "analysis/report/region_warnings.hpp"

#include <array>

#include "base/formatted.hpp"
#include "base/wording.hpp"

namespace wattline {
namespace {

enum Cause : std::uint8_t { not_fitted, inseparable, too_rare, no_readings, cause_count };

struct Explanation {
  const char* code;
  const char* finding;
  const char* remedy;
};

constexpr std::array<Explanation, cause_count> explanations{{
    {"unresolved-regions",
     "calls shorter than the sensor's refresh get a share by time, which may be far from what they used",
     "repeat them over a longer run on a real sensor, so that they can be fitted, or mark longer regions"},
    {"inseparable-regions",
     "these always occur together, so only their sum is known and each gets a share by time",
     "vary their order or proportions, or use a faster sensor"},
    {"unresolved-regions", "the readings say too little about these, so each gets a share by time",
     "use a longer run, a more varied order or a faster sensor"},
    {"regions-without-readings", "some or all of the energy is missing, for lack of readings while they ran",
     "measure over the whole of their time, on the devices that they use"},
}};

std::optional<Cause> cause_of(const RegionRow& region) {
  if (region.verdict() != Verdict::unresolved) return std::nullopt;
  if (!region.energy_j || (region.lacks_readings() && (region.is_fitted || !region.is_too_short())))
    return no_readings;
  if (region.is_inseparable) return inseparable;
  return region.is_fitted ? too_rare : not_fitted;
}

}  // namespace

std::string remedy_for(const RegionRow& region) {
  const std::optional<Cause> cause = cause_of(region);
  return cause ? explanations.at(*cause).remedy : "";
}

Warnings region_warnings(const Report& report) {
  std::array<std::vector<std::string>, cause_count> names;
  for (const RegionRow& region : report.regions) {
    if (const auto cause = cause_of(region)) names.at(*cause).push_back(quoted_name(region.name));
  }
  Warnings warnings;
  for (std::size_t cause = 0; cause < cause_count; ++cause) {
    const Explanation& explanation = explanations.at(cause);
    if (names.at(cause).empty()) continue;
    warnings.push_back({explanation.code, formatted("{}: {}; to resolve them, {}", explanation.finding,
                                                    first_few(names.at(cause)), explanation.remedy)});
  }
  return warnings;
}

}  // namespace wattline
