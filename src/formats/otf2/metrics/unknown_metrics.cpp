#include "formats/otf2/metrics/unknown_metrics.hpp"

#include <algorithm>
#include <map>

#include "base/formatted.hpp"
#include "formats/otf2/metrics/name_pattern.hpp"
#include "formats/text/characters.hpp"

namespace wattline::formats::otf2 {
namespace {

std::string largest_series(const std::vector<MetricChannel*>& metrics) {
  constexpr double counter_bonus = 1.1;  // Of a counter and a gauge on one meter, the counter is to win.
  std::map<std::string, double> scores;
  for (const auto* metric : metrics) {
    const bool counter = metric->channel.quantity == Quantity::energy;
    scores[series_name(metric->metric)] += rough_joules(metric->channel) * (counter ? counter_bonus : 1);
  }
  return std::ranges::max_element(scores, {}, [](const auto& entry) { return entry.second; })->first;
}

void place_on_gpu(MetricChannel& metric) {
  for (const std::string_view pattern : {"gpu#", "gpu #", "gpu_#", "gpu:#", "cuda: #", "cuda:#"}) {
    if (const auto index = number_matching(metric.metric, pattern)) {
      metric.meaning.kind = MeterKind::gpu;
      metric.meaning.index = *index;
      return;
    }
  }
}

}  // namespace

std::string series_name(std::string name) {
  // Grace's rails all are power1_average, and contain each other. So may the sensors of one chip.
  if (number_matching(name, "power#_average")) return name;
  const auto chip_end = number_matching(name, "hwmon#:") ? name.rfind(':') : name.size();
  const auto end = name.begin() + static_cast<std::ptrdiff_t>(chip_end);
  name.erase(std::remove_if(name.begin(), end, is_digit), end);
  return name;
}

void choose_among_unknown(std::vector<MetricChannel>& metrics, Warnings& warnings) {
  std::vector<MetricChannel*> unknown;
  bool has_known = false;
  for (auto& metric : metrics) {
    if (!metric.exclusion.empty()) continue;
    if (metric.meaning.family == Family::unknown) unknown.push_back(&metric);
    has_known =
        has_known || (metric.meaning.family != Family::unknown && metric.meaning.kind != MeterKind::platform);
  }
  if (unknown.empty()) return;
  const std::string chosen = has_known ? "" : largest_series(unknown);
  std::vector<std::string> counted;
  for (auto* metric : unknown) {
    if (!has_known && series_name(metric->metric) == chosen) {
      counted.push_back(excerpt(metric->metric));
      place_on_gpu(*metric);
    } else {
      metric->exclusion = "the trace does not say what it covers, so it may repeat a counted meter";
    }
  }
  if (counted.size() > 1) {
    warnings.push_back(
        {"assumed-meters", formatted("{} differ only in a number, so they are taken for separate "
                                     "meters and added; to count one alone, name it with --column",
                                     join(counted, ", "))});
  }
}

}  // namespace wattline::formats::otf2
