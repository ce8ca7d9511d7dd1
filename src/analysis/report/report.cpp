#include "analysis/report/report.hpp"

#include <algorithm>
#include <set>

#include "analysis/fit/power_fit.hpp"

namespace wattline {
namespace {

// A few odd calls do not put a whole row in doubt.
constexpr double tolerated_share_of_time = 0.05;

std::optional<double> ratio(std::optional<double> numerator, std::optional<double> denominator) {
  if (!numerator || !denominator || *denominator <= 0) return std::nullopt;
  return *numerator / *denominator;
}

std::optional<double> bound(double joules, std::optional<double> half_width, double side) {
  if (!half_width) return std::nullopt;
  return std::max(joules + side * *half_width, std::min(joules, 0.0));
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
  if (lacks_readings() || is_inseparable) return Verdict::unresolved;
  const bool is_narrow = half_width_j && *half_width_j <= widest_resolved * *energy_j;
  if (is_fitted && is_narrow && time_s > 0) return Verdict::fitted;
  // A short call may owe nearly all its energy to long kernels that it launched.
  const bool is_tight = half_width_j && time_s > 0 && *half_width_j < tolerated_share_of_time * *energy_j;
  return is_too_short() && !is_tight ? Verdict::unresolved : Verdict::measured;
}

std::optional<double> RegionRow::low_j() const {
  return verdict() == Verdict::unresolved ? std::nullopt : bound(*energy_j, half_width_j, -1);
}

std::optional<double> RegionRow::high_j() const {
  return verdict() == Verdict::unresolved ? std::nullopt : bound(*energy_j, half_width_j, +1);
}

std::optional<double> GroupRow::low_j() const {
  return bound(energy_j, half_width_j, -1);
}

std::optional<double> GroupRow::high_j() const {
  return bound(energy_j, half_width_j, +1);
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

std::optional<double> StepRow::duration_s() const {
  return span ? std::optional(to_seconds(span->length())) : std::nullopt;
}

std::optional<double> Report::start_s(const StepRow& step) const {
  if (!step.span || covered.empty()) return std::nullopt;
  return to_seconds(step.span->start - covered.front().start);
}

std::size_t Report::node_count() const {
  // Other tools' files may leave nodes unnamed, or name them alike.
  if (steps.empty() && !nodes.empty() && nodes.front().provenance.step.empty()) return nodes.size();
  std::set<std::string_view> names;
  for (const NodeRow& node : nodes) names.insert(node.provenance.node);
  return names.size();
}

Intervals covered_by(const std::vector<NodeRow>& nodes) {
  Intervals all;
  for (const NodeRow& node : nodes) all.insert(all.end(), node.covered.begin(), node.covered.end());
  std::ranges::sort(all, {}, &Interval::start);
  Intervals joined;
  for (const Interval& interval : all) append_interval(joined, interval);
  return joined;
}

std::string property_of(const Properties& properties, const std::string& key) {
  const auto found = properties.find(key);
  return found == properties.end() ? "" : found->second;
}

std::string_view name_of(Verdict verdict) {
  if (verdict == Verdict::fitted) return "fitted";
  return verdict == Verdict::measured ? "measured" : "unresolved";
}

}  // namespace wattline
