#include "analysis/memory/rank_use.hpp"

#include <cmath>
#include <set>

namespace wattline {
namespace {

/// Thousands of ranks must still give a document that a script can load.
constexpr std::size_t timeline_slots = 24;

/// The first and last sample, and of each slot of time the one with the largest heap.
std::vector<const MemorySample*> thinned(const std::vector<MemorySample>& samples) {
  const auto heap_of = [](const MemorySample& sample) {
    return sample.heap ? stored_bytes(sample.heap->mpi.now) + stored_bytes(sample.heap->app.now) : 0;
  };
  const double start_s = to_seconds(samples.front().time);
  const double slot_s = std::max(to_seconds(samples.back().time) - start_s, 1e-9) / timeline_slots;
  std::vector<const MemorySample*> kept{&samples.front()};
  double last_slot = -1;
  for (std::size_t at = 1; at + 1 < samples.size(); ++at) {
    const double slot = std::floor((to_seconds(samples[at].time) - start_s) / slot_s);
    if (slot > last_slot) kept.push_back(&samples[at]);
    if (heap_of(samples[at]) >= heap_of(*kept.back())) kept.back() = &samples[at];
    last_slot = slot;
  }
  if (samples.size() > 1) kept.push_back(&samples.back());
  return kept;
}

void drop_unchanging(std::vector<MemoryPoint>& points, SizesByName MemoryPoint::* part) {
  constexpr double least_change = mebibyte / 16;
  const SizesByName& first = points.front().*part;
  std::set<std::string> changing;
  for (const MemoryPoint& point : points) {
    for (const auto& [name, bytes] : point.*part) {
      const auto start = first.find(name);
      if (std::abs(bytes - (start == first.end() ? 0 : start->second)) >= least_change) changing.insert(name);
    }
  }
  for (MemoryPoint& point : points)
    std::erase_if(point.*part, [&](const auto& entry) { return !changing.contains(entry.first); });
}

std::vector<MemoryPoint> timeline_of(const std::vector<MemorySample>& samples, Nanos origin) {
  std::vector<MemoryPoint> points;
  const MemorySample* next = samples.data();
  for (const MemorySample* sample : thinned(samples)) {
    std::optional<double> shared;
    for (; next <= sample; ++next) {
      if (next->mappings) shared = stored_bytes(next->mappings->mpi_shared.mapped);
    }
    MemoryPoint& point = points.emplace_back();
    point.time_s = to_seconds(sample->time) - to_seconds(origin);
    point.mpi_shared_mapped = shared;
    if (sample->resident) point.resident = stored_bytes(sample->resident->now);
    if (!sample->heap) continue;
    point.mpi_heap = stored_bytes(sample->heap->mpi.now);
    point.app_heap = stored_bytes(sample->heap->app.now);
    for (const auto& [name, level] : sample->heap->by_call) point.by_call[name] = stored_bytes(level.now);
    for (const auto& [name, level] : sample->heap->by_library)
      point.by_library[name] = stored_bytes(level.now);
  }
  drop_unchanging(points, &MemoryPoint::by_call);
  drop_unchanging(points, &MemoryPoint::by_library);
  return points;
}

RankState state_after(MemoryMoment moment) {
  if (moment == MemoryMoment::entering_finalize) return RankState::finalized;
  return moment == MemoryMoment::gone ? RankState::gone : RankState::unknown;
}

}  // namespace

RankUse rank_use(const RankMemory& rank, const std::string& node, Nanos origin) {
  const MemorySample& last = rank.samples.back();
  RankUse use{.rank = rank.rank,
              .node = node,
              .group = rank.group,
              .state = state_after(last.moment),
              .open_call = last.open_call,
              .time_s = to_seconds(last.time) - to_seconds(origin),
              .use = last_use(rank.samples),
              .timeline = timeline_of(rank.samples, origin),
              .growth = find_growth(rank.samples, origin)};
  for (const MemorySample& sample : rank.samples) {
    if (sample.mappings) use.mappings_time_s = to_seconds(sample.time) - to_seconds(origin);
  }
  return use;
}

}  // namespace wattline
