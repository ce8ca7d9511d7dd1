#include "analysis/memory/run_memory.hpp"

#include <functional>
#include <limits>
#include <set>

#include "analysis/memory/early_end.hpp"
#include "analysis/memory/node_use.hpp"
#include "analysis/memory/rank_use.hpp"
#include "base/formatted.hpp"
#include "base/wording.hpp"

namespace wattline {
namespace {

/// A helper process may ask MPI a question and never start it.
bool is_rank(const RankMemory& process) {
  if (process.samples.empty()) return false;
  const MemorySample& last = process.samples.back();
  return process.rank || starts_mpi(last.open_call) ||
         (last.heap &&
          std::ranges::any_of(last.heap->by_call, [](const auto& call) { return starts_mpi(call.first); }));
}

/// Mappings from the middle of MPI's start-up would say of a rank that got further that it has no segments.
void drop_mappings_of_start_up(std::vector<MemorySample>& samples) {
  MemorySample* latest = nullptr;
  for (MemorySample& sample : samples) latest = sample.mappings ? &sample : latest;
  if (latest == nullptr || !starts_mpi(latest->open_call) || starts_mpi(samples.back().open_call)) return;
  for (MemorySample& sample : samples) sample.mappings.reset();
}

/// Stored figures may be damaged. Afterwards the ranks are in the order in which they started.
void put_in_order(std::vector<RankMemory>& ranks) {
  std::erase_if(ranks, std::not_fn(is_rank));
  for (RankMemory& rank : ranks) {
    if (!std::ranges::is_sorted(rank.samples, {}, &MemorySample::time))
      std::ranges::stable_sort(rank.samples, {}, &MemorySample::time);
    drop_mappings_of_start_up(rank.samples);
    if (rank.rank && rank.world_size && *rank.rank >= 0 && *rank.rank < *rank.world_size) continue;
    rank.rank.reset();
    rank.world_size.reset();
  }
  std::ranges::stable_sort(ranks, {}, [](const RankMemory& rank) { return rank.samples.front().time; });
}

NodeUse node_use(const std::string& node, std::span<const RankMemory* const> ranks,
                 const std::map<std::string, LimitUse>& limits, std::optional<std::int64_t> physical_bytes) {
  NodeUse use{node, ranks.size(), joint_use(ranks)};
  std::set<std::string> groups;
  for (const RankMemory* rank : ranks) {
    const auto limit = limits.find(rank->group);
    if (limit == limits.end() || !groups.insert(rank->group).second) continue;
    use.limits.push_back(limit->second);
    use.capacity = use.capacity.value_or(0) + limit->second.limit;
  }
  if (const double physical = stored_bytes(physical_bytes.value_or(0)); physical > 0)
    use.capacity = std::min(use.capacity.value_or(physical), physical);
  return use;
}

void sum_up(JobMemory& job) {
  std::ranges::stable_sort(job.ranks, {},
                           [](const RankUse& rank) { return std::pair(!rank.rank, rank.rank); });
  std::vector<const MemoryUse*> uses;
  uses.reserve(job.ranks.size());
  for (const RankUse& rank : job.ranks) uses.push_back(&rank.use);
  job.mean = mean_use(uses);
  if (job.has_all_ranks()) job.total = total_use(job.nodes);
  job.early_end = find_early_end(job);
}

void warn_of_unknowns(const JobMemory& job, const std::string& name, bool is_whole, Warnings& warnings) {
  const auto warn = [&](const char* code, auto applies, std::string_view what) {
    std::vector<std::string> ranks;
    for (const RankUse& rank : job.ranks) {
      if (applies(rank)) ranks.push_back(rank.rank ? std::to_string(*rank.rank) : "?");
    }
    if (ranks.empty()) return;
    warnings.push_back(
        {code, formatted("{}, rank{} {}: {}", name, ranks.size() > 1 ? "s" : "", first_few(ranks), what)});
  };
  using Rank = const RankUse&;
  warn(
      "heap-unseen", [](Rank rank) { return !rank.use.heap; },
      "the heap is unknown, because the program's allocator is out of wattline's reach; link it dynamically");
  warn(
      "mappings-unread", [](Rank rank) { return !rank.use.mappings; },
      "shared and resident memory are unknown, because smaps in /proc was not read after MPI_Init");
  warn(
      "ended-before-finalize", [](Rank rank) { return rank.state == RankState::gone; },
      "ended before MPI_Finalize; the heap is as it was left, and mappings are from their last reading");
  warn(
      "end-unrecorded", [](Rank rank) { return rank.state == RankState::unknown; },
      "the recording stops before MPI_Finalize, so the figures are those of the last sample");
  if (is_whole && job.world_size && job.ranks.size() < static_cast<std::size_t>(*job.world_size)) {
    warnings.push_back({"ranks-missing", formatted("{} has figures for {} of {} ranks, so totals are unknown "
                                                   "and means are over those ranks",
                                                   name, job.ranks.size(), *job.world_size)});
  }
}

}  // namespace

JobMemory& RunMemoryBuilder::job_of(const Provenance& provenance, const RankMemory& rank) {
  const int size = rank.world_size.value_or(std::numeric_limits<int>::max());
  const std::size_t repeat = rank.rank ? repeats_[{provenance.step, size, *rank.rank}]++ : 0;
  const auto [job, is_new] = jobs_.try_emplace({provenance.step, size, repeat});
  if (is_new) job->second = {run_, provenance.step, provenance.command, rank.world_size};
  return job->second;
}

void RunMemoryBuilder::add_node(const Provenance& provenance, std::optional<Nanos> start, NodeMemory memory) {
  put_in_order(memory.ranks);
  std::map<JobMemory*, std::vector<const RankMemory*>> members;
  for (const RankMemory& rank : memory.ranks) members[&job_of(provenance, rank)].push_back(&rank);
  const std::map<std::string, LimitUse> limits = limit_uses(memory.limits);
  for (const auto& [job, ranks] : members) {
    job->nodes.push_back(node_use(provenance.node, ranks, limits, memory.physical_bytes));
    std::vector<std::vector<Gain>> gains = gains_until_first_death(ranks);
    const Nanos origin = start.value_or(memory.ranks.front().samples.front().time);
    for (std::size_t at = 0; at < ranks.size(); ++at)
      job->ranks.emplace_back(rank_use(*ranks[at], provenance.node, origin)).gains = std::move(gains[at]);
  }
}

RunMemory RunMemoryBuilder::finish(bool is_whole) && {
  RunMemory run;
  for (auto& [key, job] : jobs_) {
    sum_up(job);
    const std::string name = jobs_.size() > 1 ? formatted("{} (step {})", run_, job.step) : run_;
    warn_of_unknowns(job, name, is_whole, run.warnings);
    run.jobs.push_back(std::move(job));
  }
  if (!run.jobs.empty()) return run;
  run.jobs.push_back({.run = run_});
  run.warnings.push_back(
      {"memory-unrecorded",
       formatted(
           "{} has no memory figures: it was recorded without --memory, or no process of it was seen to "
           "call MPI; use 'wattline record --memory' on a dynamically linked MPI program",
           run_)});
  return run;
}

}  // namespace wattline
