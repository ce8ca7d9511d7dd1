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

/// For each source, the figure that most ranks reach.
std::map<MemorySource, double> usual_gains(const JobMemory& job, double Gain::* figure) {
  std::map<MemorySource, std::vector<double>> all;
  for (const RankUse& rank : job.ranks) {
    for (const Gain& gain : rank.gains) all[gain.source].push_back(gain.*figure);
  }
  std::map<MemorySource, double> usual;
  for (auto& [source, sizes] : all) {
    std::ranges::sort(sizes, std::greater{});
    const std::size_t middle = job.ranks.size() / 2;
    usual[source] = middle < sizes.size() ? sizes[middle] : 0;
  }
  return usual;
}

/// By node: the rank that ended clearly before the others there.
std::map<std::string, std::size_t> firsts_to_end(const JobMemory& job) {
  std::map<std::string, std::vector<std::pair<double, std::size_t>>> ends;
  for (std::size_t at = 0; at < job.ranks.size(); ++at) {
    const RankUse& rank = job.ranks[at];
    if (rank.state == RankState::gone) ends[rank.node].emplace_back(rank.time_s, at);
  }
  std::map<std::string, std::size_t> firsts;
  for (auto& [node, times] : ends) {
    std::ranges::sort(times);
    if (times.size() == 1 || times[1].first - times[0].first >= same_round_s) firsts[node] = times[0].second;
  }
  return firsts;
}

struct Suspect {
  double bytes = 0;
  std::size_t rank = 0;
  const Gain* gain = nullptr;

  void consider(const Suspect& other) {
    if (other.bytes > bytes) *this = other;
  }
};

/// Late growth counts first, above all where the other ranks lack it. Growth that was over before a sample
/// could see it shows against the other ranks, and if they all took as much, by its size.
Suspect find_suspect(const JobMemory& job, const std::vector<std::size_t>& candidates,
                     const std::map<std::string, std::size_t>& firsts) {
  const std::map<MemorySource, double> usual = usual_gains(job, &Gain::bytes);
  const std::map<MemorySource, double> usual_late = usual_gains(job, &Gain::late_bytes);
  Suspect late_alone;
  Suspect late;
  Suspect unusual;
  Suspect large;
  for (const std::size_t rank : candidates) {
    // Among ranks that grew alike, the one that died is the news.
    const auto first = firsts.find(job.ranks[rank].node);
    const bool died_first = first != firsts.end() && first->second == rank;
    for (const Gain& gain : job.ranks[rank].gains) {
      // A sender's resident size grows with the segments that its receiver makes.
      const double weight = (died_first ? 1.25 : 1) * (gain.source.is_unowned ? 0.25 : 1);
      late_alone.consider({weight * (gain.late_bytes - usual_late.at(gain.source)), rank, &gain});
      late.consider({weight * gain.late_bytes, rank, &gain});
      unusual.consider({weight * (gain.bytes - usual.at(gain.source)), rank, &gain});
      large.consider({weight * gain.bytes, rank, &gain});
    }
  }
  if (late.bytes >= std::max(mebibyte, unusual.bytes / 20))
    return late_alone.bytes >= late.bytes / 4 ? late_alone : late;
  if (unusual.bytes >= std::max(mebibyte, large.bytes / 100)) return unusual;
  return large.bytes >= mebibyte ? large : Suspect{};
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
  const std::map<std::string, std::size_t> firsts = firsts_to_end(job);
  const Suspect suspect = find_suspect(job, candidates, firsts);
  if (suspect.gain != nullptr) end.grew = *suspect.gain;
  end.rank = end.grew ? suspect.rank : largest_on(end.fullest_node);
  const RankUse& rank = job.ranks[end.rank];
  end.largest = largest_on(rank.node);
  if (firsts.contains(rank.node)) end.first_to_end = firsts.at(rank.node);
  end.limit = limit_of(job, rank);
  return end;
}

}  // namespace wattline
