#include "formats/power/logged_series.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <limits>
#include <numeric>
#include <utility>

namespace wattline::formats {
namespace {

/// Keeps one reading for each stretch of at most `span`. Each is the mean power of the stretches on its two
/// sides, which makes their trapezoid sum that of all readings.
class GaugeMerger {
 public:
  GaugeMerger(std::vector<Reading>& kept, Nanos span) : kept_(kept), span_(span) {}

  void add(Reading reading) {
    if (last_ && reading.time - last_->time > span_) end_run();
    if (!last_) {
      stretch_start_ = reading.time;
    } else {
      if (reading.time - stretch_start_ > span_) end_stretch();
      now_.joules += (last_->raw + reading.raw) / 2 * to_seconds(reading.time - last_->time);
    }
    last_ = reading;
  }

  void end_run() {
    if (!last_) return;
    if (last_->time > stretch_start_) end_stretch();
    kept_.push_back({last_->time, before_.seconds > 0 ? before_.joules / before_.seconds : last_->raw});
    before_ = {};
    last_.reset();
  }

 private:
  struct Stretch {
    double joules = 0;
    double seconds = 0;
  };

  void end_stretch() {
    const Nanos end = last_.value_or(Reading{}).time;
    now_.seconds = to_seconds(end - stretch_start_);
    kept_.push_back({stretch_start_, (before_.joules + now_.joules) / (before_.seconds + now_.seconds)});
    before_ = std::exchange(now_, {});
    stretch_start_ = end;
  }

  std::vector<Reading>& kept_;
  Nanos span_;
  std::optional<Reading> last_;
  Nanos stretch_start_ = 0;
  Stretch before_;
  Stretch now_;
};

}  // namespace

const std::string& LoggedSeries::Values::reason_at(std::size_t row) const {
  return std::prev(reasons.upper_bound(row))->second;
}

void LoggedSeries::add_row(Nanos time, std::size_t line) {
  if (time <= last_time_ && rows() > 0) {
    std::size_t& first = time < last_time_ ? line_of_step_back_ : line_of_tie_;
    if (first == 0) first = line;
  }
  last_time_ = time;
  times_.push_back(time);
}

void LoggedSeries::add_failure(std::size_t column, std::string_view reason) {
  constexpr std::size_t most_reasons = 10'000;  // Later failures pass for the last kind.
  auto& [values, failures, reasons] = columns_[column];
  if (reasons.empty() || (reasons.rbegin()->second != reason && reasons.size() < most_reasons))
    reasons[values.size()] = reason;
  values.push_back(std::numeric_limits<double>::quiet_NaN());
  ++failures;
}

std::string_view LoggedSeries::first_failure(std::size_t column) const {
  const auto& reasons = columns_[column].reasons;
  return reasons.empty() ? std::string_view() : reasons.begin()->second;
}

Nanos LoggedSeries::usual_step() const {
  constexpr std::size_t most_sampled = 100'000;
  std::vector<Nanos> steps;
  PackedTimes::Cursor times(times_);
  Nanos before = rows() > 0 ? times.next() : 0;
  // An odd stride does not fall into step with rows that come in pairs.
  const std::size_t stride = (rows() / most_sampled) | 1U;
  for (std::size_t row = 1, due = 1; row < rows(); ++row) {
    const Nanos time = times.next();
    if (time > before && row >= due) {
      steps.push_back(time - before);
      due = row + stride;
    }
    before = time;
  }
  if (steps.empty()) return 0;
  const auto middle = steps.begin() + std::ssize(steps) / 2;
  std::ranges::nth_element(steps, middle);
  return *middle;
}

void LoggedSeries::copy_value(std::size_t column, double value, const LoggedSeries& from, std::size_t row) {
  if (std::isnan(value)) return add_failure(column, from.columns_[column].reason_at(row));
  add_value(column, value);
}

void LoggedSeries::sort_by_time() {
  const std::vector<Nanos> times = times_.unpacked();
  std::vector<std::size_t> order(rows());
  std::iota(order.begin(), order.end(), std::size_t{0});
  std::ranges::stable_sort(order, {}, [&](std::size_t row) { return times[row]; });
  LoggedSeries sorted(columns_.size());
  for (const std::size_t row : order)
    sorted.add_row(times[row], line_of_tie_ > 0 ? line_of_tie_ : line_of_step_back_);
  for (std::size_t column = 0; column < columns_.size(); ++column) {
    const std::vector<double> all = values(column).unpacked();
    for (const std::size_t row : order) sorted.copy_value(column, all[row], *this, row);
  }
  *this = std::move(sorted);
}

std::vector<LoggedSeries> LoggedSeries::dealt(std::size_t count) const {
  std::vector<LoggedSeries> hands(count, LoggedSeries(columns_.size()));
  PackedTimes::Cursor times(times_);
  for (std::size_t row = 0; row < rows(); ++row) {
    hands[row % count].add_row(times.next(), line_of_step_back_ > 0 ? line_of_step_back_ : line_of_tie_);
  }
  for (std::size_t column = 0; column < columns_.size(); ++column) {
    PackedValues::Cursor all(values(column));
    for (std::size_t row = 0; row < rows(); ++row)
      hands[row % count].copy_value(column, all.next(), *this, row);
  }
  return hands;
}

void LoggedSeries::move_into(Channel& channel, std::size_t column, std::optional<Nanos> merged_span) {
  // Merged readings are about a tenth as many, and memory that stays untouched costs nothing.
  channel.readings.reserve(merged_span ? readings(column) / 8 : readings(column));
  const Values from = std::exchange(columns_[column], {});
  GaugeMerger merger(channel.readings, merged_span.value_or(0));
  PackedTimes::Cursor times(times_);
  PackedValues::Cursor all(from.values);
  for (std::size_t row = 0; row < from.values.size(); ++row) {
    const Reading reading{times.next(), all.next()};
    if (std::isnan(reading.raw)) {
      channel.add_failure(reading.time, from.reason_at(row));
    } else if (merged_span) {
      merger.add(reading);
    } else {
      channel.readings.push_back(reading);
    }
  }
  merger.end_run();
}

}  // namespace wattline::formats
