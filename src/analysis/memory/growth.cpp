#include "analysis/memory/growth.hpp"

#include <array>
#include <functional>
#include <ranges>

#include "base/text.hpp"
#include "model/memory.hpp"

namespace wattline {
namespace {

constexpr double least_leak = mebibyte / 4;
constexpr double least_growth = mebibyte;
/// A few peers' first messages take less.
constexpr double least_flood = 4 * mebibyte;
/// Code, stacks and the probes' rings come into memory bit by bit too.
constexpr double least_unowned = 32 * mebibyte;
constexpr std::int64_t long_queue = 1000;
constexpr const char* mpi_threads = "(MPI's threads)";

struct Point {
  double time_s = 0;
  double level = 0;
};

/// A level holds until the next point. It is zero before the first.
struct Series {
  std::vector<Point> points;
  double peak = 0;  ///< Exact, so it may lie between points.

  void add(double time_s, double level, double peak_so_far) {
    points.push_back({time_s, level});
    peak = std::max({peak, level, peak_so_far});
  }
};

double level_at(const std::vector<Point>& points, double time_s) {
  const auto after = std::ranges::upper_bound(points, time_s, {}, &Point::time_s);
  return after == points.begin() ? 0 : std::prev(after)->level;
}

bool starts_with_any(std::string_view call, std::initializer_list<std::string_view> starts) {
  return std::ranges::any_of(starts, [&](std::string_view start) { return call.starts_with(start); });
}

bool is_start_up(std::string_view call) {
  return starts_mpi(call) || starts_with_any(call, {"MPI_T_", "(before main)"});
}

/// These make nothing for the program, so what they take is for messages that arrive meanwhile.
bool only_waits(std::string_view call) {
  return !call.ends_with("_init") &&
         starts_with_any(call,
                         {"MPI_Recv", "MPI_Mrecv", "MPI_Probe", "MPI_Iprobe", "MPI_Mprobe", "MPI_Improbe",
                          "MPI_Wait", "MPI_Test", "MPI_Barrier", "MPI_Request_get_status"});
}

bool makes_objects(std::string_view call) {
  return starts_with_any(
      call, {"MPI_Alloc_mem", "MPI_Win_", "MPI_Comm_", "MPI_File_", "MPI_Type_", "MPI_Group_", "MPI_Cart_",
             "MPI_Graph_", "MPI_Dist_", "MPI_Intercomm_", "MPI_Info_"});
}

/// Shared memory is counted as it is made, so the mappings must tell how much of the windows' and
/// communicators' was given back. What transports make, they keep.
class KeptShare {
 public:
  /// Between two readings of the mappings it stays as it was.
  double at(const MemorySample& sample) {
    if (!sample.mappings) return share_;
    double for_objects = 0;
    double at_start_up = 0;
    double mapped = stored_bytes(sample.mappings->mpi_shared.mapped);
    for (const auto& [call, bytes] : sample.shared_made) {
      if (makes_objects(call)) {
        for_objects += stored_bytes(bytes);
      } else if (is_start_up(call)) {
        at_start_up += stored_bytes(bytes);
      } else {
        mapped -= stored_bytes(bytes);
      }
    }
    // Start-up also maps peers' segments, which it did not make.
    // A window is counted when its call ends, and mapped before that.
    if (for_objects == 0 && !makes_objects(sample.open_call)) mapped_before_ = mapped;
    const double held = mapped - std::max(mapped_before_, at_start_up);
    share_ = for_objects > 0 ? std::clamp(held / for_objects, 0.0, 1.0) : 1;
    return share_;
  }

 private:
  double mapped_before_ = 0;
  double share_ = 1;
};

/// Empty for a rank that never got through it.
std::span<const MemorySample> after_start_up(std::span<const MemorySample> samples) {
  return {std::ranges::find_if(std::views::reverse(samples), starts_mpi, &MemorySample::open_call).base(),
          samples.end()};
}

/// The heap that MPI's own threads took as it started.
double threads_at_start_up(std::span<const MemorySample> samples) {
  const auto later = after_start_up(samples);
  if (later.empty()) return 0;
  const std::optional<Heap>& heap = later.front().heap;
  return heap && heap->by_call.contains(mpi_threads) ? stored_bytes(heap->by_call.at(mpi_threads).now) : 0;
}

std::map<MemorySource, Series> series_of(std::span<const MemorySample> samples, Nanos origin) {
  // For a rank that never got through it, start-up is what grew.
  const auto counts = [in_start_up = starts_mpi(samples.back().open_call)](const std::string& call) {
    return !call.empty() && (in_start_up || !is_start_up(call));
  };
  const double threads_base = threads_at_start_up(samples);
  std::map<MemorySource, Series> all;
  KeptShare kept;
  for (const MemorySample& sample : samples) {
    const double time_s = to_seconds(sample.time) - to_seconds(origin);
    const double share = kept.at(sample);
    for (const auto& [call, bytes] : sample.shared_made) {
      if (counts(call))
        all[{call, true}].add(time_s, (makes_objects(call) ? share : 1) * stored_bytes(bytes), 0);
    }
    if (!sample.heap) continue;
    all[{}].add(time_s, stored_bytes(sample.heap->app.now), stored_bytes(sample.heap->app.peak));
    for (const auto& [call, level] : sample.heap->by_call) {
      const double base = call == mpi_threads ? threads_base : 0;
      if (counts(call))
        all[{call}].add(time_s, std::max(stored_bytes(level.now) - base, 0.0),
                        stored_bytes(level.peak) - base);
    }
  }
  return all;
}

/// What is never given back again: each point at the least of itself and all later ones.
std::vector<Point> floor_of(std::vector<Point> points) {
  for (std::size_t at = points.size() - 1; at > 0; --at)
    points[at - 1].level = std::min(points[at - 1].level, points[at].level);
  return points;
}

/// It rises in each third of the stretch, and in the last by `least_pace` of the first.
bool rises_steadily(const std::vector<Point>& floor, double from_s, double to_s, double least_pace) {
  std::array<double, 4> levels{};
  for (std::size_t third = 0; third < 3; ++third)
    levels.at(third) = level_at(floor, from_s + (to_s - from_s) * static_cast<double>(third) / 3);
  levels[3] = floor.back().level;
  const auto [least, most] =
      std::minmax({levels[1] - levels[0], levels[2] - levels[1], levels[3] - levels[2]});
  const bool goes_on = levels[3] - levels[2] >= least_pace * (levels[1] - levels[0]);
  // Two or three steps are no trend.
  std::size_t rises = 0;
  for (std::size_t at = 1; at < floor.size(); ++at) {
    if (floor[at].time_s > from_s && floor[at].level - floor[at - 1].level > least / 1000) ++rises;
  }
  return levels[3] - levels[0] >= least_leak && least >= most / 20 && goes_on && rises >= 4;
}

/// The start of the longest stretch up to the end in which it rises steadily. It may begin after a step.
std::optional<double> steady_since(const std::vector<Point>& floor, double first_rise_s, double life_s) {
  const double end_s = floor.back().time_s;
  for (const double part : {1.0, 0.75, 0.5, 0.25}) {
    const double length_s = part * (end_s - first_rise_s);
    const double from_s = part == 1 ? first_rise_s : end_s - length_s;
    // A pool that levels off looks the straighter, the shorter the stretch.
    if (length_s > life_s / 10 && rises_steadily(floor, from_s, end_s, part == 1 ? 0.33 : 0.7)) return from_s;
  }
  return std::nullopt;
}

GrowthKind shape_of(const Series& series, const std::vector<Point>& floor) {
  std::vector<double> rises{0};
  double before = 0;
  double highest = 0;
  bool fell = floor.back().level < series.peak / 2;
  for (std::size_t at = 0; at < floor.size(); ++at) {
    rises.push_back(floor[at].level - before);
    before = floor[at].level;
    highest = std::max(highest, series.points[at].level);
    fell = fell || (highest > series.peak / 2 && series.points[at].level < highest / 2);
  }
  if (fell) return GrowthKind::brief;
  // A sample may fall in the middle of a step.
  std::ranges::partial_sort(rises, rises.begin() + 2, std::greater{});
  return rises[0] + rises[1] >= 0.9 * floor.back().level ? GrowthKind::step : GrowthKind::pool;
}

Growth describe(const MemorySource& source, const Series& series, double life_s) {
  const std::vector<Point>& points = series.points;
  const std::vector<Point> floor = floor_of(points);
  const double highest = std::ranges::max(points, {}, &Point::level).level;
  const auto reaches = [&](double level) {
    return std::ranges::find_if(points, [&](const Point& point) { return point.level >= level; })->time_s;
  };
  Growth growth{source,
                shape_of(series, floor),
                series.peak,
                points.back().level,
                reaches(highest / 20),
                reaches(highest * 0.95)};
  const auto first_rise =
      std::ranges::find_if(floor, [&](const Point& point) { return point.level >= floor.back().level / 50; });
  const auto since = steady_since(floor, first_rise->time_s, life_s);
  // The last of several rounds of filling and emptying also rises until the end.
  const bool is_a_round =
      since && points.back().time_s - *since < life_s / 2 && reaches(growth.kept_bytes) < *since;
  if (since && !is_a_round) {
    growth.kind = GrowthKind::leak;
    growth.from_s = *since;
    growth.to_s = points.back().time_s;
    growth.bytes = growth.kept_bytes - level_at(floor, *since);
    growth.bytes_per_s = growth.bytes / (growth.to_s - growth.from_s);
  }
  return growth;
}

double late_resident_gain(std::span<const MemorySample> samples, double from_s) {
  std::optional<double> before;
  double last = 0;
  for (const MemorySample& sample : samples) {
    if (!sample.resident) continue;
    last = stored_bytes(sample.resident->now);
    if (!before || to_seconds(sample.time) <= from_s) before = last;
  }
  return last - before.value_or(0);
}

bool is_flood(const Growth& growth, double peak, bool has_long_queue) {
  const std::string& call = growth.source.call;
  if (call.empty() || peak < least_flood || makes_objects(call)) return false;
  // Any call that communicates takes in messages, but it may also have buffers and requests of its own.
  return only_waits(call) || growth.source.is_shared || has_long_queue;
}

}  // namespace

std::string MemorySource::text() const {
  if (is_unowned) return "resident memory that no new heap block explains";
  if (call.empty()) return "the program's heap";
  return (is_shared ? "MPI's shared memory in " : "MPI's heap in ") + call;
}

std::string_view name_of(GrowthKind kind) {
  constexpr std::array<std::string_view, 5> names{"leak", "flood", "pool", "step", "brief"};
  return names.at(static_cast<std::size_t>(kind));
}

std::vector<Growth> find_growth(std::span<const MemorySample> samples, Nanos origin) {
  const double life_s = to_seconds(samples.back().time) - to_seconds(samples.front().time);
  const bool has_long_queue = std::ranges::any_of(samples.back().variables, [](const auto& variable) {
    return contains(variable.first, "unexpected") && contains(variable.first, "length") &&
           variable.second.peak >= long_queue;
  });
  std::vector<Growth> found;
  for (const auto& [source, series] : series_of(samples, origin)) {
    if (series.peak < least_leak) continue;
    Growth growth = describe(source, series, life_s);
    if (is_flood(growth, series.peak, has_long_queue)) {
      growth.kind = GrowthKind::flood;
      growth.bytes = series.peak;
    }
    // A program that takes memory and keeps it is no news.
    if (growth.kind == GrowthKind::leak || (!source.call.empty() && series.peak >= least_growth))
      found.push_back(std::move(growth));
  }
  std::ranges::sort(found, {}, [](const Growth& growth) { return std::pair(growth.kind, -growth.bytes); });
  return found;
}

std::vector<Gain> find_gains(std::span<const MemorySample> samples) {
  const auto later = after_start_up(samples);
  const Nanos start = (later.empty() ? samples : later).front().time;
  const double half_s = (to_seconds(samples.back().time) - to_seconds(start)) / 2;
  std::vector<Gain> gains;
  for (const auto& [source, series] : series_of(samples, start)) {
    const double held = series.points.back().level;
    gains.push_back({source, held, std::max(held - level_at(series.points, half_s), 0.0), half_s});
  }
  double unowned = late_resident_gain(samples, to_seconds(start) + half_s);
  for (const Gain& gain : gains) unowned -= gain.late_bytes;
  if (unowned >= least_unowned) gains.push_back({{.is_unowned = true}, unowned, unowned, half_s});
  return gains;
}

}  // namespace wattline
