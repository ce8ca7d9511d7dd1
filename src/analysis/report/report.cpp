#include "analysis/report/report.hpp"

namespace wattline {
namespace {

// A few odd calls do not put a whole row in doubt.
constexpr double tolerated_share_of_time = 0.05;

std::optional<double> ratio(std::optional<double> numerator, std::optional<double> denominator) {
  if (!numerator || !denominator || *denominator <= 0) return std::nullopt;
  return *numerator / *denominator;
}

}  // namespace

std::optional<double> MeterRow::mean_power_w() const {
  return ratio(energy_j, covered_s);
}

bool RegionRow::is_too_short() const {
  return time_s == 0 || short_time_s > tolerated_share_of_time * time_s;
}

bool RegionRow::lacks_readings() const {
  return !energy_j || unseen_time_s > tolerated_share_of_time * time_s;
}

Verdict RegionRow::verdict() const {
  return is_too_short() || lacks_readings() ? Verdict::unresolved : Verdict::measured;
}

std::optional<double> RegionRow::mean_power_w() const {
  if (!energy_j) return std::nullopt;
  return ratio(*energy_j - after_close_j, time_s);
}

std::optional<double> Report::duration_s() const {
  if (covered.empty()) return std::nullopt;
  return to_seconds(covered.back().end - covered.front().start);
}

std::optional<double> Report::mean_power_w() const {
  return ratio(energy_j, to_seconds(total_length(covered)));
}

std::optional<double> Report::share_of(std::optional<double> joules) const {
  return ratio(joules, energy_j);
}

std::string_view name_of(Verdict verdict) {
  return verdict == Verdict::measured ? "measured" : "unresolved";
}

}  // namespace wattline
