#include "formats/power/clock_repair.hpp"

#include <algorithm>
#include <limits>
#include <utility>

#include "base/error.hpp"
#include "base/formatted.hpp"
#include "formats/power/interleaving.hpp"
#include "formats/text/date_forms.hpp"

namespace wattline::formats {
namespace {

std::string place(std::string_view file, std::size_t line) {
  return line == 0 ? std::string(file) : formatted("{}:{}", file, line);
}

/// What the order of a series' times looks like.
struct Course {
  Nanos first_time = 0;
  std::size_t steps_forward = 0;
  std::size_t steps_back = 0;
  std::size_t recoveries = 0;  ///< Steps back that the next row makes up for.
  Interval first_step_back;
  std::size_t ties = 0;
  std::size_t leaps_of_an_hour = 0;
};

Course course_of(const PackedTimes& all) {
  Course course;
  if (all.size() == 0) return course;
  PackedTimes::Cursor times(all);
  Nanos before = course.first_time = times.next();
  Nanos two_before = before;
  for (std::size_t row = 1; row < all.size(); ++row) {
    const Nanos time = times.next();
    if (before < two_before && time > two_before) ++course.recoveries;
    if (time > before) ++course.steps_forward;
    if (time == before) ++course.ties;
    if (time < before && course.steps_back++ == 0) course.first_step_back = {before, time};
    if (time - before > hour && time - before <= hour + 2 * std::clamp(before - two_before, second, minute))
      ++course.leaps_of_an_hour;
    two_before = std::exchange(before, time);
  }
  return course;
}

/// Whether rows were written out of turn, as opposed to a clock that was set back and ran on from there.
bool merely_unordered(const Course& course, std::size_t rows) {
  return (course.steps_back >= 2 && course.steps_back * 5 > rows) || course.recoveries == course.steps_back;
}

PackedTimes moved_to_follow_on(const PackedTimes& logged, Nanos step, std::string_view where) {
  constexpr Nanos latest = std::numeric_limits<Nanos>::max() / 2;
  PackedTimes moved;
  PackedTimes::Cursor times(logged);
  Nanos before = times.next();
  Nanos now = before;
  moved.push_back(now);
  for (std::size_t row = 1; row < logged.size(); ++row) {
    const Nanos time = times.next();
    const Nanos advance = time < before ? step : time - before;
    if (advance > latest - std::max<Nanos>(now, 0))
      throw Error::in_file(where, "the times make no sense", "check them");
    moved.push_back(now += advance);
    before = time;
  }
  return moved;
}

void undo_steps_back(LoggedSeries& series, const Course& course, const ClockContext& context,
                     Warnings& warnings) {
  if (course.steps_forward == 0) return series.sort_by_time();  // Newest first.
  const std::string where = place(context.file, series.line_of_step_back());
  if (merely_unordered(course, series.rows())) {
    warnings.push_back(
        {"unordered-rows", formatted("{}: rows are out of order and were sorted by time", where)});
    return series.sort_by_time();
  }
  const Nanos step = series.usual_step();
  const auto [from, to] = course.first_step_back;
  const bool like_summer_time =
      context.local_dates && from - to <= hour && from - to >= hour - std::clamp<Nanos>(step, 0, minute) * 2;
  if (std::abs(to - course.first_time) <= step / 2 && !like_summer_time) {
    throw Error::in_file(where, "the times start again, as if several devices or runs follow each other",
                         "give each its own file, or its own value in a device column");
  }
  warnings.push_back(
      {"clock-step",
       formatted(
           "{}: the clock steps back by {} (steps back in all: {}); later rows are moved forward to follow "
           "on, which keeps the total but may misplace regions from there{}",
           where, format_duration(to_seconds(from - to)), course.steps_back,
           like_summer_time ? "; if summer time ended here, set TZ to the log's zone and give no --utc-offset"
                            : "")});
  series.replace_times(moved_to_follow_on(series.times(), step, where));
}

/// A table that draws steps gives each inner time twice: with the old level, then with the new.
bool draws_steps(const LoggedSeries& series) {
  PackedTimes::Cursor times(series.times());
  PackedValues::Cursor values(series.values(0));
  Reading two_before;
  Reading before{times.next(), values.next()};
  for (std::size_t row = 1; row < series.rows(); ++row) {
    const Reading now{times.next(), values.next()};
    if (now.time == before.time && (row < 2 || two_before.time == now.time || before.raw != two_before.raw))
      return false;
    two_before = std::exchange(before, now);
  }
  return true;
}

/// Spreads the rows of each tick of a coarse clock evenly over that tick; with no tick, a nanosecond apart.
PackedTimes spread_over_ticks(const PackedTimes& logged, Nanos tick) {
  PackedTimes spread;
  PackedTimes::Cursor times(logged);
  Nanos next = times.next();
  Nanos earliest = next;
  while (spread.size() < logged.size()) {
    const Nanos first = next;
    const auto left = static_cast<Nanos>(logged.size() - spread.size());
    Nanos count = 1;
    for (; count < left; ++count) {
      next = times.next();
      if (next != first) break;
    }
    const Nanos spacing = (count == left ? tick : std::min(tick, next - first)) / count;
    for (Nanos row = 0; row < count; ++row) {
      earliest = std::max(earliest, first + row * spacing);
      spread.push_back(earliest++);
    }
  }
  return spread;
}

std::optional<Nanos> separate_ties(LoggedSeries& series, std::size_t ties, const ClockContext& context,
                                   Warnings& warnings) {
  const Nanos tick = series.usual_step();
  const std::size_t rows = series.rows();
  const auto where = place(context.file, series.line_of_tie());
  if (tick == 0) {
    throw Error::in_file(
        where, "this is one snapshot: all rows of a device have the same time, so there is no duration",
        "log for longer, with finer timestamps");
  }
  const bool steps = draws_steps(series);
  const bool habitual = !steps && ties >= 2 && ties * 4 > rows;
  if (habitual && !context.one_device) {
    throw Error::in_file(
        where, "rows share their times, so they are of several devices or the clock is coarse",
        "add a device column, or say how many devices take turns with --devices N, which may be 1");
  }
  const bool take_turns = habitual && !context.devices_stated &&
                          find_value_cycle(series.values(0).unpacked(sample_rows), power_noise_w);
  if (take_turns) {
    throw Error::in_file(where,
                         "rows of one device share their times and their values take turns, as if several "
                         "devices have one name",
                         "give each its own value in the device column or, if it is one, give --devices 1");
  }
  if (!steps || ties * 4 < rows) {
    warnings.push_back(
        {"equal-times",
         formatted("{}: {} of {} rows repeat the time of the row before and are {}", where, ties, rows,
                   habitual ? "spread evenly up to the next time" : "taken as a step at that instant")});
  }
  series.replace_times(spread_over_ticks(series.times(), habitual ? std::min(tick, day) : 0));
  return habitual ? std::nullopt : std::optional(tick);
}

}  // namespace

std::optional<Nanos> repair_clock(LoggedSeries& series, const ClockContext& context, Warnings& warnings) {
  Course course = course_of(series.times());
  if (context.local_dates && course.leaps_of_an_hour > 0 && series.usual_step() <= minute) {
    warnings.push_back(
        {"summer-time", formatted("{}: the times leap by just an hour, which is taken as a gap; if summer "
                                  "time began there, set TZ to the log's zone and give no --utc-offset",
                                  context.file)});
  }
  if (course.steps_back > 0) {
    undo_steps_back(series, course, context, warnings);
    course = course_of(series.times());
  }
  return course.ties == 0 ? std::nullopt : separate_ties(series, course.ties, context, warnings);
}

}  // namespace wattline::formats
