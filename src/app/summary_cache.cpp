#include "app/summary_cache.hpp"

#include "analysis/report/node_report.hpp"
#include "base/formatted.hpp"
#include "base/version.hpp"
#include "model/stored_fields.hpp"
#include "store/binary_fields.hpp"
#include "store/run_folder.hpp"
#include "store/summary_file.hpp"

namespace wattline {

void list_fields(const auto& field, Is<Interval> auto& interval) {
  field("start_ns", interval.start);
  field("end_ns", interval.end);
}

void list_fields(const auto& field, Is<MeterFit> auto& fit) {
  field("response", fit.response);
  field("error", fit.error);
  field("residual_w", fit.residual_w);
  field("explained", fit.explained);
  field("calibrated", fit.calibrated);
}

void list_fields(const auto& field, Is<MeterRow> auto& meter) {
  field("id", meter.id);
  field("node", meter.node);
  field("kind", meter.kind);
  field("parent", meter.parent);
  field("description", meter.description);
  field("origin", meter.origin);
  field("counted", meter.counted);
  field("left_out_because", meter.left_out_because);
  field("channel", meter.channel);
  field("energy_j", meter.energy_j);
  field("covered_s", meter.covered_s);
  field("update_period_s", meter.update_period_s);
  field("unattributed_j", meter.unattributed_j);
  field("integrated_j", meter.integrated_j);
  field("idle_w", meter.idle_w);
  field("counter_j", meter.counter_j);
  field("gauge_j", meter.gauge_j);
  field("fit", meter.fit);
  field("properties", meter.properties);
}

void list_fields(const auto& field, Is<RegionRow> auto& region) {
  field("name", region.name);
  field("kind", region.kind);
  field("calls", region.calls);
  field("time_s", region.time_s);
  field("short_time_s", region.short_time_s);
  field("unseen_time_s", region.unseen_time_s);
  field("energy_j", region.energy_j);
  field("exclusive_j", region.exclusive_j);
  field("after_close_j", region.after_close_j);
  field("by_meter", region.by_meter);
  field("exclusive_by_meter", region.exclusive_by_meter);
  field("subtotals", region.subtotals);
  field("above_idle_j", region.above_idle_j);
  field("half_width_j", region.half_width_j);
  field("is_fitted", region.is_fitted);
  field("is_inseparable", region.is_inseparable);
}

void list_fields(const auto& field, Is<GroupRow> auto& group) {
  field("members", group.members);
  field("energy_j", group.energy_j);
  field("half_width_j", group.half_width_j);
}

void list_fields(const auto& field, Is<WaitRow> auto& wait) {
  field("call", wait.call);
  field("time_s", wait.time_s);
  field("energy_j", wait.energy_j);
}

void list_fields(const auto& field, Is<RankRow> auto& rank) {
  field("rank", rank.rank);
  field("node", rank.node);
  field("energy_j", rank.energy_j);
  field("mpi_time_s", rank.mpi_time_s);
  field("mpi_energy_j", rank.mpi_energy_j);
  field("step", rank.step);
  field("shared_j", rank.shared_j);
  field("idle_devices_w", rank.idle_devices_w);
  field("waits", rank.waits);
  field("communication_time_s", rank.communication_time_s);
  field("communication_energy_j", rank.communication_energy_j);
}

void list_fields(const auto& field, Is<NodeRow> auto& node) {
  field("provenance", node.provenance);
  field("devices", node.devices);
  field("unix_start_ns", node.unix_start);
  field("exit_status", node.exit_status);
}

void list_fields(const auto& field, Is<Report> auto& report) {
  field("covered", report.covered);
  field("energy_j", report.energy_j);
  field("origin", report.origin);
  field("unattributed_j", report.unattributed_j);
  field("meters", report.meters);
  field("regions", report.regions);
  field("above_idle_j", report.above_idle_j);
  field("groups", report.groups);
  field("ranks", report.ranks);
  field("nodes", report.nodes);
  field("dropped_events", report.dropped_events);
  field("complete", report.complete);
  field("warnings", report.warnings);
}

SummaryCache::SummaryCache(const std::filesystem::path& node_file) : path_(summary_path(node_file)) {
  std::error_code ignored;
  key_ = formatted("wattline {}, analysis {}, binary, {} bytes, written {}", version(), analysis_version,
                   std::filesystem::file_size(node_file, ignored),
                   std::filesystem::last_write_time(node_file, ignored).time_since_epoch().count());
}

std::optional<Report> SummaryCache::load() const {
  const auto summary = read_summary(path_, key_);
  return summary ? fields_from_bytes<Report>(*summary) : std::nullopt;
}

void SummaryCache::save(const Report& report) const {
  write_summary(path_, key_, fields_to_bytes(report));
}

}  // namespace wattline
