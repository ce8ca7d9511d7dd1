#include "analysis/report/meter_rows.hpp"

#include <algorithm>

#include "base/formatted.hpp"

namespace wattline {
namespace {

class MeterLister {
 public:
  MeterLister(const Recording& recording, const NodeMeters& node, const Ledger& ledger)
      : recording_(recording), node_(node), ledger_(ledger), corrections_j_(node.places.size()) {
    for (std::size_t leaf = 0; leaf < node.leaves.size(); ++leaf) {
      for (std::optional meter = node.leaves[leaf].meter; meter; meter = node.places[*meter].part_of) {
        corrections_j_[*meter] += ledger.corrections_j[leaf];
      }
    }
  }

  std::vector<MeterRow> rows() const {
    std::vector<MeterRow> rows;
    // The meters above the present one, each with its rest, which follows its parts.
    std::vector<std::pair<std::size_t, std::optional<MeterRow>>> open;
    const auto close_up_to = [&](std::optional<std::size_t> parent) {
      for (; !open.empty() && open.back().first != parent; open.pop_back()) {
        if (open.back().second) rows.push_back(*open.back().second);
      }
    };
    for (const std::size_t index : tree_order(node_.places)) {
      close_up_to(node_.places[index].parent);
      MeterRow& row = rows.emplace_back(meter_row(index));
      auto& rest = open.emplace_back(index, std::nullopt).second;
      const std::size_t leaf = std::ranges::find(node_.leaves, index, &Leaf::meter) - node_.leaves.begin();
      if (leaf == node_.leaves.size()) continue;
      if (node_.leaves[leaf].is_rest) rest = rest_row(leaf, row);
      (rest ? *rest : row).unattributed_j = ledger_.joules.unattributed()[leaf];
      add_source_facts(index, row, rest);
    }
    close_up_to(std::nullopt);
    return rows;
  }

 private:
  void set_energy(MeterRow& row, const EnergyCurve& curve, double correction_j) const {
    row.integrated_j = curve.total();
    row.energy_j = curve.total() + correction_j;
    if (recording_.timed) row.covered_s = to_seconds(total_length(curve.covered()));
  }

  MeterRow meter_row(std::size_t index) const {
    const Meter& meter = recording_.inventory.meters[index];
    const MeterPlace& place = node_.places[index];
    const MeterEnergy& energy = node_.energies[index];
    MeterRow row{.id = meter.id,
                 .node = recording_.provenance.node,
                 .kind = meter.kind,
                 .parent = place.parent ? meter.parent : "",
                 .description = meter.description,
                 .origin = meter.origin,
                 .counted = place.counted,
                 .left_out_because = place.left_out_because,
                 .properties = meter.properties};
    if (energy.channel == nullptr) return row;
    row.channel = energy.channel->name;
    set_energy(row, energy.energy.curve, corrections_j_[index]);
    if (energy.update_period) row.update_period_s = to_seconds(*energy.update_period);
    if (energy.cross_check) {
      row.counter_j = energy.cross_check->counter_j;
      row.gauge_j = energy.cross_check->gauge_j;
    }
    return row;
  }

  MeterRow rest_row(std::size_t leaf, const MeterRow& whole) const {
    MeterRow row{.id = node_.leaves[leaf].id,
                 .node = whole.node,
                 .kind = MeterKind::rest,
                 .parent = whole.id,
                 .description = formatted("derived: {} minus its parts", whole.id),
                 .origin = whole.origin,
                 .update_period_s = whole.update_period_s};
    set_energy(row, node_.leaves[leaf].curve, ledger_.corrections_j[leaf]);
    return row;
  }

  void add_source_facts(std::size_t meter, MeterRow& row, std::optional<MeterRow>& rest) const {
    const std::vector<Source>& sources = ledger_.first.sources;
    const std::size_t source = std::ranges::find(sources, meter, &Source::meter) - sources.begin();
    if (source == sources.size()) return;
    (sources[source].is_whole ? row : *rest).idle_w = ledger_.idle_w[source];
    const std::optional<SourceFit>& fitted = ledger_.fits.by_source[source];
    if (!fitted || !fitted->is_applied) return;
    row.update_period_s = fitted->period_s;
    row.fit = {fitted->fit.response, fitted->fit.response_error, fitted->fit.noise_w, fitted->fit.explained,
               fitted->is_calibrated};
    if (fitted->is_counter) row.fit->response.window_s = fitted->period_s;
  }

  const Recording& recording_;
  const NodeMeters& node_;
  const Ledger& ledger_;
  std::vector<double> corrections_j_;  ///< By meter.
};

}  // namespace

std::vector<MeterRow> meter_rows(const Recording& recording, const NodeMeters& node, const Ledger& ledger) {
  return MeterLister(recording, node, ledger).rows();
}

}  // namespace wattline
