#include "analysis/report/waiting.hpp"

#include <algorithm>
#include <map>
#include <string_view>

namespace wattline {
namespace {

/// A sum with an unknown part is unknown.
void add(std::optional<double>& sum, std::optional<double> more) {
  sum = sum && more ? std::optional(*sum + *more) : std::nullopt;
}

std::vector<CallWaiting> by_call(const std::vector<RankRow>& ranks) {
  std::map<std::string_view, CallWaiting> calls;
  for (const RankRow& rank : ranks) {
    for (const WaitRow& wait : rank.waits) {
      CallWaiting& call = calls[wait.call];
      if (call.total.call.empty()) call = {{wait.call, 0, 0}, wait.time_s, wait.time_s};
      call.total.time_s += wait.time_s;
      add(call.total.energy_j, wait.energy_j);
      call.least_s = std::min(call.least_s, wait.time_s);
      call.most_s = std::max(call.most_s, wait.time_s);
    }
  }
  std::vector<CallWaiting> rows;
  rows.reserve(calls.size());
  for (auto& [name, call] : calls) rows.push_back(std::move(call));
  std::ranges::stable_sort(rows, std::greater(), [](const CallWaiting& call) { return call.total.time_s; });
  return rows;
}

Imbalance imbalance_among(const std::vector<const RankRow*>& ranks) {
  const RankRow* latest =
      std::ranges::min(ranks, {}, [](const RankRow* rank) { return all_waits_of(*rank).time_s; });
  const double least_s = all_waits_of(*latest).time_s;
  Imbalance imbalance{.energy_j = 0, .latest_rank = latest->rank, .step = latest->step};
  for (const RankRow* rank : ranks) {
    const WaitRow waits = all_waits_of(*rank);
    const double excess_s = waits.time_s - least_s;
    imbalance.time_s += excess_s / static_cast<double>(ranks.size());
    if (!waits.energy_j) {
      imbalance.energy_j.reset();
    } else if (excess_s > 0) {
      add(imbalance.energy_j, excess_s * (*waits.energy_j / waits.time_s + rank->idle_devices_w));
    }
  }
  return imbalance;
}

std::optional<Imbalance> imbalance_of(const std::vector<RankRow>& ranks) {
  std::map<std::string_view, std::vector<const RankRow*>> steps;
  for (const RankRow& rank : ranks) {
    if (rank.mpi_time_s > 0) steps[rank.step].push_back(&rank);
  }
  std::vector<Imbalance> each;
  for (const auto& [step, members] : steps) {
    if (members.size() > 1) each.push_back(imbalance_among(members));
  }
  if (each.empty()) return std::nullopt;
  std::ranges::stable_sort(each, std::greater(), &Imbalance::time_s);
  Imbalance sum = each.front();
  for (std::size_t step = 1; step < each.size(); ++step) {
    sum.time_s += each[step].time_s;
    add(sum.energy_j, each[step].energy_j);
  }
  return sum;
}

}  // namespace

WaitRow all_waits_of(const RankRow& rank) {
  WaitRow all{.energy_j = rank.energy_j ? std::optional(0.0) : std::nullopt};
  for (const WaitRow& wait : rank.waits) {
    all.time_s += wait.time_s;
    add(all.energy_j, wait.energy_j);
  }
  return all;
}

std::optional<Waiting> find_waiting(const std::vector<RankRow>& ranks) {
  Waiting waiting{.energy_j = 0, .calls = by_call(ranks)};
  if (waiting.calls.empty()) return std::nullopt;
  for (const CallWaiting& call : waiting.calls) {
    waiting.time_s += call.total.time_s;
    add(waiting.energy_j, call.total.energy_j);
  }
  waiting.imbalance = imbalance_of(ranks);
  return waiting;
}

}  // namespace wattline
