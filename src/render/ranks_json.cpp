#include "render/ranks_json.hpp"

#include "analysis/report/waiting.hpp"

namespace wattline {
namespace {

Json wait_json(const WaitRow& wait) {
  return {{"call", valid_utf8(wait.call)}, {"time_s", wait.time_s}, {"energy_j", or_null(wait.energy_j)}};
}

Json call_json(const CallWaiting& call) {
  Json json = wait_json(call.total);
  json["least_s"] = call.least_s;
  json["most_s"] = call.most_s;
  return json;
}

Json imbalance_json(const Imbalance& imbalance) {
  return {{"time_s", imbalance.time_s},
          {"energy_j", or_null(imbalance.energy_j)},
          {"latest_rank", imbalance.latest_rank},
          {"step", text_or_null(imbalance.step)}};
}

}  // namespace

Json rank_json(const RankRow& rank) {
  const WaitRow waits = all_waits_of(rank);
  return {{"rank", rank.rank},
          {"node", text_or_null(rank.node)},
          {"step", text_or_null(rank.step)},
          {"energy_j", or_null(rank.energy_j)},
          {"shared_j", rank.energy_j ? Json(rank.shared_j) : Json(nullptr)},
          {"mpi_time_s", rank.mpi_time_s},
          {"mpi_energy_j", or_null(rank.mpi_energy_j)},
          {"wait_time_s", waits.time_s},
          {"wait_energy_j", or_null(waits.energy_j)},
          {"waits", array_of(rank.waits, wait_json)},
          {"communication_time_s", rank.communication_time_s},
          {"communication_energy_j", or_null(rank.communication_energy_j)}};
}

Json waiting_json(const Report& report) {
  const std::optional<Waiting> waiting = find_waiting(report.ranks);
  if (!waiting) return nullptr;
  return {{"time_s", waiting->time_s},
          {"energy_j", or_null(waiting->energy_j)},
          {"calls", array_of(waiting->calls, call_json)},
          {"imbalance", waiting->imbalance ? imbalance_json(*waiting->imbalance) : Json(nullptr)}};
}

}  // namespace wattline
