#include "analysis/memory/early_end.hpp"

#include <limits>
#include <set>

namespace wattline {
namespace {

/// Ranks that are found dead in one round of sampling are less far apart.
constexpr double same_round_s = 0.05;
/// A rank that outlives another by more was not stopped because of it.
constexpr double launcher_delay_s = 60;

/// Shared memory counts for the rank that made it, although its peers map it too.
double size_of(const RankUse& rank) {
  if (!rank.use.heap) return rank.use.resident_peak.value_or(0);
  double bytes = rank.use.heap->mpi.now + rank.use.heap->app.now;
  for (const Gain& gain : rank.gains) bytes += gain.source.is_shared ? gain.bytes : 0;
  return bytes;
}

using Place = std::pair<std::string, std::string>;  ///< A node and a group.

/// Where the kernel killed for memory, else where memory was nearly used up. Empty if neither happened.
std::set<Place> places_under_pressure(const JobMemory& job) {
  std::set<Place> killed;
  std::set<Place> full;
  for (const NodeUse& node : job.nodes) {
    for (const LimitUse& limit : node.limits) {
      if (limit.oom_kills > 0) killed.emplace(node.node, limit.group);
      if (limit.share() >= 0.9) full.emplace(node.node, limit.group);
    }
  }
  return killed.empty() ? full : killed;
}

/// For each source, what an ordinary rank holds.
std::map<MemorySource, double> usual_gains(const JobMemory& job) {
  std::map<MemorySource, std::vector<double>> all;
  for (const RankUse& rank : job.ranks) {
    for (const Gain& gain : rank.gains) all[gain.source].push_back(gain.bytes);
  }
  std::map<MemorySource, double> usual;
  for (auto& [source, sizes] : all) {
    std::ranges::sort(sizes, std::greater{});
    const std::size_t middle = job.ranks.size() / 2;
    usual[source] = middle < sizes.size() ? sizes[middle] : 0;
  }
  return usual;
}

struct Suspect {
  double bytes = 0;
  std::size_t rank = 0;
  const Gain* gain = nullptr;

  void consider(const Suspect& other) {
    if (other.bytes > bytes) *this = other;
  }
};

/// Late growth counts first. Growth that was over before a sample could see it shows against the other
/// ranks, and if they all took as much, by its size.
Suspect find_suspect(const JobMemory& job, const std::vector<std::size_t>& candidates) {
  const std::map<MemorySource, double> usual = usual_gains(job);
  Suspect late;
  Suspect unusual;
  Suspect large;
  for (const std::size_t rank : candidates) {
    for (const Gain& gain : job.ranks[rank].gains) {
      late.consider({gain.late_bytes, rank, &gain});
      unusual.consider({gain.bytes - usual.at(gain.source), rank, &gain});
      large.consider({gain.bytes, rank, &gain});
    }
  }
  // In a job of a few samples, the second half may still hold the program's first allocations.
  const bool late_is_common = late.gain != nullptr && late.gain->late_s < 1 &&
                              unusual.bytes >= 4 * mebibyte &&
                              late.gain->bytes - usual.at(late.gain->source) < late.bytes / 10;
  if (late.bytes >= std::max(mebibyte, unusual.bytes / 20) && !late_is_common) return late;
  if (unusual.bytes >= std::max(mebibyte, large.bytes / 100)) return unusual;
  return large.bytes >= mebibyte ? large : Suspect{};
}

std::optional<std::size_t> first_to_end(const JobMemory& job, const std::string& node) {
  std::vector<std::pair<double, std::size_t>> ends;
  for (std::size_t at = 0; at < job.ranks.size(); ++at) {
    const RankUse& rank = job.ranks[at];
    if (rank.node == node && rank.state == RankState::gone) ends.emplace_back(rank.time_s, at);
  }
  std::ranges::sort(ends);
  if (ends.empty() || (ends.size() > 1 && ends[1].first - ends[0].first < same_round_s)) return std::nullopt;
  return ends[0].second;
}

std::string fullest_node(const JobMemory& job) {
  std::string fullest;
  std::pair most(false, -1.0);
  for (const NodeUse& node : job.nodes) {
    for (const LimitUse& limit : node.limits) {
      const std::pair pressure(limit.oom_kills > 0, limit.share());
      if (pressure > most) fullest = node.node;
      most = std::max(most, pressure);
    }
  }
  return fullest;
}

std::optional<LimitUse> limit_of(const JobMemory& job, const RankUse& rank) {
  for (const NodeUse& node : job.nodes) {
    if (node.node != rank.node) continue;
    const auto limit = std::ranges::find(node.limits, rank.group, &LimitUse::group);
    if (limit != node.limits.end()) return *limit;
  }
  return std::nullopt;
}

}  // namespace

std::vector<std::vector<Gain>> gains_until_first_death(std::span<const RankMemory* const> ranks) {
  double death_s = std::numeric_limits<double>::infinity();
  for (const RankMemory* rank : ranks) {
    const MemorySample& last = rank->samples.back();
    if (last.moment == MemoryMoment::gone) death_s = std::min(death_s, to_seconds(last.time));
  }
  std::vector<std::vector<Gain>> gains;
  for (const RankMemory* rank : ranks) {
    std::span samples(rank->samples);
    if (to_seconds(samples.back().time) < death_s + launcher_delay_s) {
      while (samples.size() > 1 && to_seconds(samples.back().time) > death_s + same_round_s)
        samples = samples.first(samples.size() - 1);
    }
    gains.push_back(find_gains(samples));
  }
  return gains;
}

std::optional<EarlyEnd> find_early_end(const JobMemory& job) {
  EarlyEnd end{.fullest_node = fullest_node(job)};
  const std::set<Place> pressed = places_under_pressure(job);
  std::vector<std::size_t> unfinished;
  std::vector<std::size_t> candidates;
  for (std::size_t at = 0; at < job.ranks.size(); ++at) {
    if (job.ranks[at].state == RankState::finalized) continue;
    unfinished.push_back(at);
    if (pressed.contains({job.ranks[at].node, job.ranks[at].group})) candidates.push_back(at);
  }
  if (unfinished.empty()) return std::nullopt;
  end.unfinished_ranks = unfinished.size();
  if (candidates.empty()) candidates = unfinished;

  const auto largest_on = [&](const std::string& node) {
    return std::ranges::max(candidates, {}, [&](std::size_t at) {
      return std::pair(job.ranks[at].node == node, size_of(job.ranks[at]));
    });
  };
  const Suspect suspect = find_suspect(job, candidates);
  if (suspect.gain != nullptr) end.grew = *suspect.gain;
  end.rank = end.grew ? suspect.rank : largest_on(end.fullest_node);
  const RankUse& rank = job.ranks[end.rank];
  end.largest = largest_on(rank.node);
  end.first_to_end = first_to_end(job, rank.node);
  end.limit = limit_of(job, rank);
  return end;
}

}  // namespace wattline
