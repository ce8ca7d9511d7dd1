#include "analysis/ledger/ledger.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "analysis/ledger/groups.hpp"
#include "analysis/ledger/idle_level.hpp"

namespace wattline {
namespace {

/// Timestamps, rounding and interpolation leave some error even where the power never changes.
double with_least_error(double half_width_j, double joules) {
  return std::hypot(half_width_j, 0.002 * joules);
}

/// Replaces a source's integrated energy with the fitted. Its parts keep their own readings and divide the
/// difference by their size, since only the whole was fitted.
void apply_fit(const NodeMeters& node, const SecondPass& second_pass, std::size_t index, Ledger& ledger) {
  const Source& source = ledger.first.sources[index];
  const std::size_t column = *second_pass.model_columns[index];
  const double integrated_total = source.curve.total();
  const double fitted_total = second_pass.joules.total(column) + second_pass.joules.total(column + 1);
  if (fitted_total <= 0 || integrated_total <= 0) return;
  // A counter's total is exact, but a gauge's plain integral is not.
  const bool is_counter = ledger.fits.by_source[index]->is_counter;
  const double scale = is_counter ? integrated_total / fitted_total : 1;
  const double correction = is_counter ? 0 : fitted_total - integrated_total;

  const Accounts& integrated = ledger.first.attribution.joules;
  for (std::size_t row = 0; row < integrated.rows(); ++row) {
    double difference =
        scale * (second_pass.joules.row(row)[column] + second_pass.joules.row(row)[column + 1]);
    for (const std::size_t leaf : source.leaves) difference -= integrated.row(row)[leaf];
    for (const std::size_t leaf : source.leaves) {
      ledger.joules.row(row)[leaf] += difference * node.leaves[leaf].curve.total() / integrated_total;
    }
  }
  for (const std::size_t leaf : source.leaves)
    ledger.corrections_j[leaf] += correction * node.leaves[leaf].curve.total() / integrated_total;
  if (!source.enclosing_rest) return;

  const std::size_t rest = *source.enclosing_rest;
  const auto owner = std::ranges::find(ledger.first.sources, node.leaves[rest].meter, &Source::meter);
  const std::size_t seconds = ledger.first.seconds_column(owner->pool);
  const double watts = correction / integrated.total(seconds);
  for (std::size_t row = 0; row < integrated.rows(); ++row)
    ledger.joules.row(row)[rest] -= watts * integrated.row(row)[seconds];
  ledger.corrections_j[rest] -= correction;
}

/// No row of a report stands for what ranks did outside all calls and regions.
void leave_rank_work_unattributed(const Timeline& timeline, Accounts& joules) {
  for (std::size_t activity = 0; activity < joules.activities(); ++activity) {
    if (timeline.activities[activity].kind != ActivityKind::rank_work) continue;
    for (std::size_t leaf = 0; leaf < joules.unattributed().size(); ++leaf)
      joules.unattributed()[leaf] += std::exchange(joules.exclusive(activity)[leaf], 0);
  }
}

/// Parts that exceed their whole, or a residual, can make the unattributed energy negative. The regions that
/// got the excess give it back, in proportion.
void absorb_negative_unattributed(Accounts& joules) {
  const double deficit = sum_of(joules.unattributed());
  double negative = 0;
  for (const double value : joules.unattributed()) negative += std::min(value, 0.0);
  double attributed = 0;
  for (std::size_t activity = 0; activity < joules.activities(); ++activity)
    attributed += sum_of(joules.exclusive(activity));
  if (deficit >= 0 || attributed <= 0) return;

  std::vector<double> moved;
  for (double& value : joules.unattributed()) {
    moved.push_back(std::min(value, 0.0) * deficit / negative);
    value -= moved.back();
  }
  for (std::size_t index = 0; index + 1 < joules.rows(); ++index) {
    const std::span<double> row = joules.row(index);
    const double share = sum_of(row) / attributed;
    for (std::size_t leaf = 0; leaf < row.size(); ++leaf) row[leaf] += moved[leaf] * share;
  }
}

}  // namespace

std::optional<double> Ledger::idle_energy_of(std::size_t activity) const {
  double idle_j = 0;
  for (std::size_t index = 0; index < first.sources.size(); ++index) {
    const double seconds =
        first.attribution.joules.inclusive(activity)[first.seconds_column(first.sources[index].pool)];
    if (seconds == 0) continue;
    if (!idle_w[index]) return std::nullopt;
    idle_j += *idle_w[index] * seconds;
  }
  return idle_j;
}

Ledger draw_up_ledger(const Recording& recording, const NodeMeters& node, const LedgerOptions& options) {
  Ledger ledger{.first = run_first_pass(recording, node, options), .joules = Accounts(0, 0, 0)};
  ledger.fits = fit_sources(recording, node, ledger.first, options);
  for (PoolActivity& pool : ledger.first.pools) pool.occupancy.reset();
  const std::optional<SecondPass> second_pass =
      run_second_pass(recording, ledger.first, ledger.fits, options.window);

  const Accounts& integrated = ledger.first.attribution.joules;
  ledger.joules = integrated.with_width(node.leaves.size());
  for (std::size_t row = 0; row < integrated.rows(); ++row) {
    std::ranges::copy(integrated.row(row).first(node.leaves.size()), ledger.joules.row(row).begin());
  }
  ledger.corrections_j.resize(node.leaves.size());
  for (std::size_t index = 0; index < ledger.first.sources.size(); ++index) {
    if (second_pass && second_pass->model_columns[index]) apply_fit(node, *second_pass, index, ledger);
    const Source& source = ledger.first.sources[index];
    ledger.idle_w.push_back(
        idle_level(source, ledger.first.pools[source.pool], ledger.fits.by_source[index]));
  }
  leave_rank_work_unattributed(recording.timeline, ledger.joules);
  absorb_negative_unattributed(ledger.joules);

  const ErrorBars error_bars(node, ledger.first, ledger.fits, second_pass);
  for (std::size_t activity = 0; activity < integrated.activities(); ++activity) {
    ErrorBar& bar = ledger.error_bars.emplace_back(error_bars.of_inclusive(activity));
    bar.half_width_j = with_least_error(bar.half_width_j, sum_of(ledger.joules.inclusive(activity)));
  }
  ledger.groups = find_groups(ledger, error_bars);
  for (ActivityGroup& group : ledger.groups) {
    double joules = 0;
    for (const std::size_t member : group.members) joules += sum_of(ledger.joules.exclusive(member));
    group.half_width_j = with_least_error(group.half_width_j, joules);
  }
  return ledger;
}

}  // namespace wattline
