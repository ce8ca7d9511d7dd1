#include "analysis/fit/design.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace wattline {
namespace {

constexpr double lags_remembered = 7;

/// What a lag and a window show of a step of one watt, `age` seconds after it.
double step_response(double age, double window, double lag) {
  constexpr double instant = 1e-9;
  if (age <= 0) return 0;
  if (age >= window + lags_remembered * lag) return 1;
  if (lag < instant) return age / window;
  if (window < instant) return -std::expm1(-age / lag);
  const auto ramp = [lag](double time) { return time > 0 ? time + lag * std::expm1(-time / lag) : 0; };
  return (ramp(age) - ramp(age - window)) / window;
}

struct Cell {
  std::uint32_t row = 0;
  Entry entry;
};

/// The first row that is later than `time`. Pulses come nearly in order, so the last answer is a good start.
std::size_t first_row_after(std::span<const Observation> rows, double time, std::size_t guess) {
  if (guess < rows.size() && rows[guess].time > time && (guess == 0 || rows[guess - 1].time <= time))
    return guess;
  return std::ranges::upper_bound(rows, time, {}, &Observation::time) - rows.begin();
}

std::vector<Cell> cells_by_column(std::span<const Observation> rows, std::span<const Signal> signals,
                                  const SensorResponse& response) {
  const double tail = response.window_s + lags_remembered * response.lag_s;
  std::vector<Cell> cells;
  std::vector<std::size_t> cell_of_row(rows.size());
  for (std::uint32_t column = 1; column <= signals.size(); ++column) {
    const std::size_t column_start = cells.size();
    std::size_t first = 0;
    for (const Pulse& pulse : signals[column - 1]) {
      first = first_row_after(rows, pulse.start + response.delay_s, first);
      for (std::size_t row = first; row < rows.size(); ++row) {
        const double now = rows[row].time - response.delay_s;
        if (now - rows[row].span - tail >= pulse.end) break;
        const double window = response.window_s + rows[row].span;
        const double seen = step_response(now - pulse.start, window, response.lag_s) -
                            step_response(now - pulse.end, window, response.lag_s);
        // These count from one, so that zero means none.
        if (cell_of_row[row] <= column_start) {
          cells.push_back({static_cast<std::uint32_t>(row), {column, 0}});
          cell_of_row[row] = cells.size();
        }
        cells[cell_of_row[row] - 1].entry.value += static_cast<float>(pulse.height * seen);
      }
    }
  }
  return cells;
}

}  // namespace

Design::Design(std::span<const Observation> rows, std::span<const Signal> signals,
               const SensorResponse& response)
    : starts_(rows.size() + 1, 1), columns_(signals.size() + 1) {
  const std::vector<Cell> cells = cells_by_column(rows, signals, response);
  starts_[0] = 0;
  for (const Cell& cell : cells) ++starts_[cell.row + 1];
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());

  entries_.resize(starts_.back(), {0, 1});
  std::vector<std::size_t> last_filled(starts_.begin(), starts_.end() - 1);
  for (const Cell& cell : cells) {
    entries_[++last_filled[cell.row]] = cell.entry;
    entries_[starts_[cell.row]].value -= cell.entry.value;
  }
}

std::vector<double> Design::times(std::span<const double> powers) const {
  std::vector<double> readings(rows());
  for (std::size_t index = 0; index < rows(); ++index) {
    for (const Entry& entry : row(index)) readings[index] += entry.value * powers[entry.column];
  }
  return readings;
}

void Design::scale_rows(std::span<const double> factors) {
  for (std::size_t index = 0; index < rows(); ++index) {
    for (std::size_t at = starts_[index]; at < starts_[index + 1]; ++at)
      entries_[at].value *= static_cast<float>(factors[index]);
  }
}

void Design::append_column(std::span<const double> values) {
  std::vector<Entry> wider;
  wider.reserve(entries_.size() + rows());
  for (std::size_t index = 0; index < rows(); ++index) {
    wider.insert(wider.end(), row(index).begin(), row(index).end());
    wider.push_back({static_cast<std::uint32_t>(columns_), static_cast<float>(values[index])});
  }
  for (std::size_t index = 0; index <= rows(); ++index) starts_[index] += index;
  entries_ = std::move(wider);
  ++columns_;
}

double memory_of(const SensorResponse& response) {
  return std::max(response.delay_s, 0.0) + response.window_s + lags_remembered * response.lag_s;
}

}  // namespace wattline
