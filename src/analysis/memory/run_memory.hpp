#pragma once

#include <map>
#include <string>
#include <tuple>

#include "analysis/memory/job_memory.hpp"
#include "model/memory.hpp"
#include "model/recording.hpp"

namespace wattline {

/// Sorts the ranks of a run's node files into jobs. It keeps results and not samples, so that a large run
/// can be read one file at a time.
class RunMemoryBuilder {
 public:
  explicit RunMemoryBuilder(std::string run) : run_(std::move(run)) {}

  /// `start` is when the node's recording began.
  void add_node(const Provenance& provenance, std::optional<Nanos> start, NodeMemory memory);
  /// With `is_whole`, all the run's files were offered, so a rank that is not there is missing.
  RunMemory finish(bool is_whole) &&;

 private:
  /// A step may launch several jobs: a rank that comes again, or another world size, starts a new one.
  JobMemory& job_of(const Provenance& provenance, const RankMemory& rank);

  std::string run_;
  /// By step, world size and repeat.
  std::map<std::tuple<std::string, int, std::size_t>, JobMemory> jobs_;
  /// By step, world size and rank.
  std::map<std::tuple<std::string, int, int>, std::size_t> repeats_;
};

}  // namespace wattline
