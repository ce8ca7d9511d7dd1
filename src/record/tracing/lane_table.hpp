#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "store/node_encoder.hpp"
#include "wire/record.hpp"

namespace wattline {

/// The lanes of a recording. What probes learn later, such as a rank, holds for a process's earlier lanes
/// too.
class LaneTable {
 public:
  explicit LaneTable(NodeEncoder& encoder) : encoder_(encoder) {}

  /// A `Lane::process` that no other process has: ids repeat after exec, and across PID namespaces. Its low
  /// 32 bits are `process_id`.
  std::int64_t add_process(std::int64_t process_id);
  LaneIndex add(Lane lane);
  /// `lane` is that of the thread that told it.
  void learn(LaneIndex lane, wire::Fact fact, std::uint64_t value);

 private:
  struct Process {
    std::optional<int> rank;
    bool kernels_untraced = false;
    std::vector<LaneIndex> lanes;
  };

  /// Whether anything changed.
  bool bring_up_to_date(Lane& lane) const;
  void revise(const Process& process);

  NodeEncoder& encoder_;
  std::vector<Lane> lanes_;
  std::map<std::int64_t, Process> processes_;
  bool any_kernels_traced_ = false;
};

}  // namespace wattline
