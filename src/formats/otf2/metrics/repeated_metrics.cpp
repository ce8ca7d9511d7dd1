#include "formats/otf2/metrics/repeated_metrics.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <optional>
#include <set>
#include <tuple>

#include "formats/otf2/metrics/unknown_metrics.hpp"

namespace wattline::formats::otf2 {
namespace {

constexpr std::size_t slices = 16;
/// Mean watts in each slice of the trace that a metric spans.
using Profile = std::array<std::optional<double>, slices>;

Interval span_of(const std::vector<MetricChannel>& metrics) {
  Interval span{std::numeric_limits<Nanos>::max(), std::numeric_limits<Nanos>::min()};
  for (const MetricChannel& metric : metrics) {
    span.start = std::min(span.start, metric.channel.readings.front().time);
    span.end = std::max(span.end, metric.channel.readings.back().time);
  }
  return span;
}

Profile profile_of(const Channel& channel, Interval span) {
  const Nanos width = span.length() / Nanos{slices} + 1;
  std::array<double, slices> joules{};
  std::array<double, slices> seconds{};
  for (std::size_t index = 1; index < channel.readings.size(); ++index) {
    const Reading& from = channel.readings[index - 1];
    const Reading& to = channel.readings[index];
    const double watts =
        channel.scale * (channel.quantity == Quantity::energy
                             ? std::max(to.raw - from.raw, 0.0) / to_seconds(to.time - from.time)
                             : (from.raw + to.raw) / 2);
    for (Nanos time = from.time; time < to.time;) {
      const Nanos slice = (time - span.start) / width;
      const Nanos until = std::min(to.time, span.start + (slice + 1) * width);
      joules.at(slice) += watts * to_seconds(until - time);
      seconds.at(slice) += to_seconds(until - time);
      time = until;
    }
  }
  Profile profile;
  for (std::size_t slice = 0; slice < slices; ++slice) {
    if (seconds[slice] > to_seconds(width) / 2) profile[slice] = joules[slice] / seconds[slice];
  }
  return profile;
}

/// As a fraction of the known power. Unset where the two share less than half the trace.
std::optional<double> mismatch(const Profile& known, const Profile& other) {
  double difference = 0;
  double sum = 0;
  std::size_t shared = 0;
  for (std::size_t slice = 0; slice < slices; ++slice) {
    if (!known[slice] || !other[slice]) continue;
    difference += std::abs(*known[slice] - *other[slice]);
    sum += *known[slice];
    ++shared;
  }
  return 2 * shared >= slices && sum > 0 ? std::optional(difference / sum) : std::nullopt;
}

struct Match {
  double mismatch;
  std::size_t unknown, known;
};

std::vector<Match> matches_from_the_closest(const std::vector<MetricChannel>& metrics) {
  constexpr double tolerance = 0.05;
  const Interval span = span_of(metrics);
  std::vector<Profile> profiles;
  profiles.reserve(metrics.size());
  for (const MetricChannel& metric : metrics)
    profiles.push_back(metric.exclusion.empty() ? profile_of(metric.channel, span) : Profile{});

  std::vector<Match> matches;
  for (std::size_t unknown = 0; unknown < metrics.size(); ++unknown) {
    if (metrics[unknown].meaning.family != Family::unknown) continue;
    for (std::size_t known = 0; known < metrics.size(); ++known) {
      if (metrics[known].meaning.family == Family::unknown) continue;
      const auto off = mismatch(profiles[known], profiles[unknown]);
      if (off && *off <= tolerance) matches.push_back({*off, unknown, known});
    }
  }
  std::ranges::stable_sort(matches, {}, &Match::mismatch);
  return matches;
}

}  // namespace

void join_repeats(std::vector<MetricChannel>& metrics) {
  std::set<std::tuple<std::string, Family, MeterKind, int>> taken;
  for (const Match& match : matches_from_the_closest(metrics)) {
    MetricChannel& repeat = metrics[match.unknown];
    const MetricMeaning& known = metrics[match.known].meaning;
    if (repeat.is_repeat ||
        !taken.emplace(series_name(repeat.metric), known.family, known.kind, known.index).second) {
      continue;
    }
    repeat.is_repeat = true;
    repeat.meaning.family = known.family;
    repeat.meaning.kind = known.kind;
    repeat.meaning.index = known.index;
  }
}

}  // namespace wattline::formats::otf2
