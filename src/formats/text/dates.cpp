#include "formats/text/dates.hpp"

#include <cstdlib>
#include <ctime>

#include "base/formatted.hpp"
#include "formats/import.hpp"
#include "formats/text/characters.hpp"
#include "formats/text/date_forms.hpp"

namespace wattline {
namespace formats {
namespace {

Nanos offset_at(Nanos unix_time) {
  const std::time_t seconds = unix_time / second;
  std::tm parts{};
  localtime_r(&seconds, &parts);
  return parts.tm_gmtoff * second;
}

std::string_view undecorated(std::string_view text) {
  constexpr std::string_view decoration = " \t\r#=-*[]\",;:";
  const auto first = text.find_first_not_of(decoration);
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(decoration) + 1 - first);
}

}  // namespace

DateReader::DateReader(std::optional<Nanos> utc_offset, DateOrder order)
    : utc_offset_(utc_offset), order_(order) {
  tzset();
}

bool DateReader::read_in_same_minute(std::string_view text, Nanos& time) {
  constexpr std::size_t with_milliseconds = 6;
  const std::string& before = minute_.before_seconds;
  if (before.empty() || text.size() != before.size() + with_milliseconds || !minute_.after_seconds.empty() ||
      !text.starts_with(before))
    return false;
  const char* const at = text.data() + before.size();
  int milliseconds = 0;
  bool all_digits = true;
  for (const char c : {at[0], at[1], at[3], at[4], at[5]}) {
    all_digits &= is_digit(c);
    milliseconds = milliseconds * 10 + (c - '0');
  }
  if (!all_digits || at[2] != '.' || milliseconds >= 60'000) return false;
  // Within a minute the zone's offset stays, unless the rows go back into a repeated hour.
  const Nanos wall_clock = minute_.wall_clock + milliseconds * millisecond;
  if (first_offset_ != second_offset_) {
    time = unix_time(milliseconds * millisecond);
  } else {
    time = wall_clock - utc_offset_.value_or(first_offset_);
    previous_ = time;
  }
  return true;
}

std::optional<Nanos> DateReader::read(std::string_view text) {
  const auto& [before, after, wall_clock, zone] = minute_;
  if (!before.empty() && text.size() > before.size() + after.size() && text.starts_with(before) &&
      (after.empty() || text.ends_with(after))) {
    const auto seconds = scan_seconds(text.substr(before.size(), text.size() - before.size() - after.size()));
    if (seconds) return unix_time(*seconds);
  }
  const auto date = scan_date(text, order_);
  order_is_open_ = date && date->ambiguous;
  if (!date || order_is_open_) return std::nullopt;
  order_ = date->order;
  minute_ = {std::string(date->before_seconds), std::string(date->after_seconds), date->minutes, date->zone};
  return unix_time(date->seconds);
}

std::optional<Nanos> DateReader::read_clock(std::string_view text) {
  if (const auto date = read(text)) return date;
  const auto time = scan_time_of_day(text);
  if (!time) return std::nullopt;
  constexpr int most_days = 10'000;
  const Nanos step = *time - previous_time_of_day_.value_or(*time);
  if (step < -day / 2 && midnights_ < most_days) ++midnights_;
  // A row that was written a moment out of turn, just before midnight.
  if (step > day - minute && midnights_ > 0) --midnights_;
  previous_time_of_day_ = time;
  return midnights_ * day + *time;
}

Nanos DateReader::unix_time(Nanos seconds) {
  const Nanos wall_clock = minute_.wall_clock + seconds;
  if (minute_.zone) return wall_clock - *minute_.zone;
  const Nanos offset = utc_offset_ ? *utc_offset_ : local_offset(wall_clock);
  if (!assumed_offset_) assumed_offset_ = offset;
  met_clock_change_ = met_clock_change_ || offset != *assumed_offset_;
  previous_ = wall_clock - offset;
  return wall_clock - offset;
}

void DateReader::add_warnings(std::string_view file, Warnings& warnings) const {
  if (met_clock_change_) {
    warnings.push_back(
        {"summer-time",
         formatted("{}: its dates meet a change of local summer time, and a repeated hour is placed by the "
                   "order of the rows; if the file is not in local time, give --utc-offset",
                   file)});
  }
  if (midnights_ > 0) {
    warnings.push_back({"midnight", formatted("{}: its times have no date and pass midnight, so later rows "
                                              "are taken as of the next day; log the date too to be sure",
                                              file)});
  }
}

Nanos DateReader::local_offset(Nanos wall_clock) {
  if (const auto quarter = wall_clock / (15 * minute); quarter != cached_quarter_) {
    cached_quarter_ = quarter;
    const Nanos before = offset_at(wall_clock - day);
    const Nanos after = offset_at(wall_clock + day);
    const bool before_holds = offset_at(wall_clock - before) == before;
    const bool after_holds = offset_at(wall_clock - after) == after;
    first_offset_ = after_holds && !before_holds ? after : before;
    second_offset_ = after_holds ? after : before;
    met_clock_change_ = met_clock_change_ || (before != after && before_holds == after_holds);
  }
  // In a repeated hour, the first pass lasts until time would run backwards.
  const bool second_pass = previous_ && wall_clock - first_offset_ < *previous_ - minute;
  return second_pass ? second_offset_ : first_offset_;
}

std::string format_utc_offset(Nanos offset) {
  const Nanos minutes = std::abs(offset) / minute;
  return formatted("{}{:02}:{:02}", offset < 0 ? '-' : '+', minutes / 60, minutes % 60);
}

std::optional<Nanos> unix_time_unit(double value) {
  for (const Nanos unit : {second, millisecond, microsecond, Nanos{1}}) {
    const double share = value * static_cast<double>(unit) / static_cast<double>(earliest_unix_time);
    if (share >= 1 && share < 3) return unit;
  }
  return std::nullopt;
}

std::optional<std::string_view> stamp_in(std::string_view line) {
  constexpr std::size_t shortest = 7;
  constexpr std::size_t longest = 80;
  if (line.size() < shortest || line.size() > longest || !has_digit(line)) return std::nullopt;
  line = undecorated(line);
  const std::string label =
      to_lower(line.substr(0, std::ranges::find_if_not(line, is_letter) - line.begin()));
  if (label == "time" || label == "timestamp" || label == "date")
    line = undecorated(line.substr(label.size()));
  const bool is_time = unix_time_unit(parse_double(line).value_or(0)) || scan_time_of_day(line) ||
                       scan_date(line, DateOrder::unknown);
  return is_time ? std::optional(line) : std::nullopt;
}

}  // namespace formats

std::optional<Nanos> parse_date(std::string_view text, std::optional<Nanos> utc_offset) {
  return formats::DateReader(utc_offset).read(trim(text));
}

}  // namespace wattline
