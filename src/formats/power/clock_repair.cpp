#include "formats/power/clock_repair.hpp"

#include <algorithm>
#include <functional>
#include <limits>
#include <numeric>
#include <utility>

#include "base/error.hpp"
#include "base/formatted.hpp"

namespace wattline::formats {
namespace {

std::string place(const LoggedSeries& series, std::size_t row, std::string_view file) {
  const std::size_t line = series.line_of_stall(row);
  return line == 0 ? std::string(file) : formatted("{}:{}", file, line);
}

/// The median of the steps by which time advances; zero if it never does.
Nanos usual_step(const std::vector<Nanos>& times) {
  std::vector<Nanos> steps;
  for (std::size_t row = 1; row < times.size(); ++row) {
    if (times[row] > times[row - 1]) steps.push_back(times[row] - times[row - 1]);
  }
  if (steps.empty()) return 0;
  const auto middle = steps.begin() + std::ssize(steps) / 2;
  std::ranges::nth_element(steps, middle);
  return *middle;
}

void sort_rows(LoggedSeries& series) {
  std::vector<std::size_t> order(series.rows());
  std::iota(order.begin(), order.end(), std::size_t{0});
  std::ranges::stable_sort(order, {}, [&](std::size_t row) { return series.times()[row]; });
  series = series.select(order);
}

/// Whether rows were written out of turn, as opposed to a clock that was set back and ran on from there.
bool merely_unordered(const std::vector<Nanos>& times, const std::vector<std::size_t>& steps_back) {
  const auto recovers = [&](std::size_t row) {
    return row + 1 < times.size() && times[row + 1] > times[row - 1];
  };
  const bool frequent = steps_back.size() >= 2 && steps_back.size() * 5 > times.size();
  return frequent || std::ranges::all_of(steps_back, recovers);
}

void undo_steps_back(LoggedSeries& series, const ClockContext& context, Warnings& warnings) {
  auto& times = series.times();
  if (std::ranges::is_sorted(times, std::greater{})) return sort_rows(series);  // Newest first.
  std::vector<std::size_t> steps_back;
  for (std::size_t row = 1; row < times.size(); ++row) {
    if (times[row] < times[row - 1]) steps_back.push_back(row);
  }
  const std::size_t first = steps_back.front();
  const std::string where = place(series, first, context.file);
  if (merely_unordered(times, steps_back)) {
    warnings.push_back(
        {"unordered-rows", formatted("{}: rows are out of order and were sorted by time", where)});
    return sort_rows(series);
  }
  const Nanos step = usual_step(times);
  if (std::abs(times[first] - times.front()) <= step / 2) {
    throw Error::in_file(where, "the times start again, as if several devices or runs follow each other",
                         "give each its own file, or its own value in a device column");
  }
  warnings.push_back(
      {"clock-step",
       formatted(
           "{}: the clock steps back by {} (steps back in all: {}); later rows are moved forward to follow "
           "on, which keeps the total but may misplace regions from there",
           where, format_duration(to_seconds(times[first - 1] - times[first])), steps_back.size())});
  constexpr Nanos latest = std::numeric_limits<Nanos>::max() / 2;
  Nanos logged_before = times.front();
  for (std::size_t row = 1; row < times.size(); ++row) {
    const Nanos advance = times[row] < logged_before ? step : times[row] - logged_before;
    if (advance > latest - times[row - 1])
      throw Error::in_file(where, "the times make no sense", "check them");
    logged_before = std::exchange(times[row], times[row - 1] + advance);
  }
}

/// A table that draws steps gives each inner time twice: with the old level, then with the new.
bool draws_steps(const LoggedSeries& series) {
  const auto& times = series.times();
  const auto& values = series.values(0);
  for (std::size_t row = 1; row < times.size(); ++row) {
    if (times[row] == times[row - 1] && (row < 2 || times[row - 2] == times[row])) return false;
    if (times[row] == times[row - 1] && values[row - 1] != values[row - 2]) return false;
  }
  return true;
}

/// Spreads the rows of each tick of a coarse clock evenly over that tick.
void spread_over_ticks(std::vector<Nanos>& times, Nanos tick) {
  for (auto first = times.begin(); first != times.end();) {
    const auto last = std::upper_bound(first, times.end(), *first);
    const Nanos spacing = (last == times.end() ? tick : std::min(tick, *last - *first)) / (last - first);
    for (auto row = first + 1; row != last; ++row) *row = row[-1] + spacing;
    first = last;
  }
}

std::optional<Nanos> separate_ties(LoggedSeries& series, const ClockContext& context, Warnings& warnings) {
  auto& times = series.times();
  const auto first_tie = std::ranges::adjacent_find(times);
  if (first_tie == times.end()) return std::nullopt;
  const Nanos tick = usual_step(times);
  const auto where = place(series, static_cast<std::size_t>(first_tie - times.begin()) + 1, context.file);
  if (tick == 0) {
    throw Error::in_file(
        where, "this is one snapshot: all rows of a device have the same time, so there is no duration",
        "log for longer, with finer timestamps");
  }
  std::size_t ties = 0;
  for (std::size_t row = 1; row < times.size(); ++row) ties += times[row] == times[row - 1] ? 1 : 0;
  const bool steps = draws_steps(series);
  const bool habitual = !steps && ties >= 2 && ties * 4 > times.size();
  if (habitual && !context.one_device) {
    throw Error::in_file(
        where, "rows share their times, so they are of several devices or the clock is coarse",
        "add a device column or, for one device, give the time between rows with --interval");
  }
  if (!steps || ties * 4 < times.size()) {
    warnings.push_back(
        {"equal-times",
         formatted("{}: {} of {} rows repeat the time of the row before and are {}", where, ties,
                   times.size(),
                   habitual ? "spread evenly up to the next time" : "taken as a step at that instant")});
  }
  if (habitual) spread_over_ticks(times, tick);
  for (std::size_t row = 1; row < times.size(); ++row) times[row] = std::max(times[row], times[row - 1] + 1);
  return habitual ? std::nullopt : std::optional(tick);
}

}  // namespace

std::optional<Nanos> repair_clock(LoggedSeries& series, const ClockContext& context, Warnings& warnings) {
  if (!std::ranges::is_sorted(series.times())) undo_steps_back(series, context, warnings);
  return separate_ties(series, context, warnings);
}

}  // namespace wattline::formats
