#pragma once

#include <optional>
#include <string>
#include <vector>

#include "analysis/memory/growth.hpp"
#include "analysis/memory/memory_use.hpp"
#include "model/warning.hpp"

namespace wattline {

/// One moment of a rank.
struct MemoryPoint {
  double time_s = 0;
  std::optional<double> mpi_heap;
  std::optional<double> app_heap;
  std::optional<double> mpi_shared_mapped;  ///< Unset unless it was read since the point before.
  std::optional<double> resident;
  SizesByName by_call;     ///< Only those whose heap changes.
  SizesByName by_library;  ///< The same.
};

enum class RankState : std::uint8_t {
  finalized,  ///< Its figures are those on entering MPI_Finalize.
  gone,       ///< It ended without MPI_Finalize.
  unknown,    ///< The recording ends while it runs.
};

/// Times count from the start of the node's recording.
struct RankUse {
  std::optional<int> rank;  ///< Unset if MPI_Init never returned.
  std::string node;
  std::string group;
  RankState state = RankState::finalized;
  std::string open_call;
  double time_s = 0;
  std::optional<double> mappings_time_s;
  MemoryUse use;
  std::vector<MemoryPoint> timeline;
  std::vector<Growth> growth;
  std::vector<Gain> gains;  ///< Until the first of its job died on its node.
};

/// A control group's limit, or the node's memory where `group` is empty.
struct LimitUse {
  std::string group;
  double limit = 0;
  double usage = 0;                  ///< The highest that was read.
  std::optional<double> peak_usage;  ///< The kernel's own, since the group was made.
  std::optional<double> oom_kills;

  double share() const { return limit > 0 ? usage / limit : 0; }
};

/// What ranks take together, with each shared page once. A part is unset unless every rank knows it.
struct JointUse {
  std::optional<Amount> mpi_heap;  ///< The peaks need not have been at one time.
  std::optional<Amount> app_heap;
  std::optional<Footprint> mpi_shared;
  std::optional<Footprint> app_shared;
  std::optional<double> files_resident;
  std::optional<double> resident;
};

struct NodeUse {
  std::string node;
  std::size_t ranks = 0;
  JointUse use;
  std::vector<LimitUse> limits;
  std::optional<double> capacity;  ///< What its ranks may take together.
};

/// What is known of a job whose ranks did not all reach MPI_Finalize. Ranks are positions in its `ranks`.
struct EarlyEnd {
  std::size_t rank = 0;  ///< The one that grew, else the largest.
  std::optional<Gain> grew;
  std::size_t largest = 0;                  ///< On that rank's node.
  std::optional<std::size_t> first_to_end;  ///< On that node, if one clearly was.
  std::optional<LimitUse> limit;            ///< That rank's.
  std::string fullest_node;                 ///< Empty where no limit was read.
  std::size_t unfinished_ranks = 0;
};

/// One MPI_COMM_WORLD of one step.
struct JobMemory {
  std::string run;
  std::string step;
  std::vector<std::string> command;
  std::optional<int> world_size;
  std::vector<RankUse> ranks;  ///< Sorted.
  std::vector<NodeUse> nodes;
  MemoryUse mean;
  JointUse total;  ///< All unset if ranks are missing.
  std::optional<EarlyEnd> early_end;

  bool has_all_ranks() const { return world_size && ranks.size() == static_cast<std::size_t>(*world_size); }
};

struct RunMemory {
  std::vector<JobMemory> jobs;  ///< A run without figures has one, with no ranks.
  Warnings warnings;
};

/// "rank 3", or what stands for it.
inline std::string rank_text(const RankUse& rank) {
  return rank.rank ? "rank " + std::to_string(*rank.rank) : "a process still in MPI's start-up";
}

}  // namespace wattline
