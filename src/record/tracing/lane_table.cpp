#include "record/tracing/lane_table.hpp"

#include <limits>

namespace wattline {

std::int64_t LaneTable::add_process(std::int64_t process_id) {
  std::int64_t key = process_id & 0xffffffff;
  if (processes_.contains(key)) key += static_cast<std::int64_t>(processes_.size()) << 32;
  processes_.try_emplace(key);
  return key;
}

LaneIndex LaneTable::add(Lane lane) {
  bring_up_to_date(lane);
  const LaneIndex index = encoder_.define_lane(lane);
  processes_.at(lane.process).lanes.push_back(index);
  lanes_.push_back(std::move(lane));
  return index;
}

void LaneTable::learn(LaneIndex lane, wire::Fact fact, std::uint64_t value) {
  Lane& teller = lanes_.at(lane);
  Process& process = processes_.at(teller.process);
  if (fact == wire::Fact::rank && value <= std::numeric_limits<int>::max()) {
    teller.leads_rank = teller.leads_rank || !process.rank;
    process.rank = static_cast<int>(value);
  } else if (fact == wire::Fact::serves_main_thread) {
    teller.serves_main_thread = true;
  } else if (fact == wire::Fact::kernels_traced) {
    process.kernels_untraced = value == 0;
    if (value != 0 && !any_kernels_traced_) {
      any_kernels_traced_ = true;
      for (const auto& [key, other] : processes_) revise(other);
    }
  } else {
    return;
  }
  encoder_.revise_lane(lane, teller);
  revise(process);
}

bool LaneTable::bring_up_to_date(Lane& lane) const {
  const Process& process = processes_.at(lane.process);
  const std::optional<int> rank = process.rank ? process.rank : lane.rank;
  // Where tracing works, a process that never started it has launched nothing: a data loader, say.
  const bool traced = any_kernels_traced_ && !process.kernels_untraced && !lane.device;
  if (lane.rank == rank && lane.kernels_traced == traced) return false;
  lane.rank = rank;
  lane.kernels_traced = traced;
  return true;
}

void LaneTable::revise(const Process& process) {
  for (const LaneIndex lane : process.lanes) {
    if (bring_up_to_date(lanes_[lane])) encoder_.revise_lane(lane, lanes_[lane]);
  }
}

}  // namespace wattline
