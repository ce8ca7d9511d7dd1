#include "formats/text/dates.hpp"

#include <chrono>
#include <cstdlib>
#include <ctime>
#include <utility>

#include "base/formatted.hpp"
#include "formats/import.hpp"
#include "formats/text/characters.hpp"

namespace wattline {
namespace formats {
namespace {

constexpr Nanos minute = 60 * second;
constexpr Nanos hour = 60 * minute;
constexpr Nanos day = 24 * hour;

/// Takes the fields of a date off the front of a text. After a mismatch, `matched` stays false.
struct Scanner {
  std::string_view rest;
  bool matched = true;

  bool skip(char wanted) {
    const bool found = !rest.empty() && rest.front() == wanted;
    if (found) rest.remove_prefix(1);
    return found;
  }
  void expect(char wanted) { matched = skip(wanted) && matched; }
  bool at_digit() const { return !rest.empty() && is_digit(rest.front()); }

  int number(int least_digits, int most_digits, int largest) {
    int value = 0;
    int digits = 0;
    for (; digits < most_digits && at_digit(); ++digits, rest.remove_prefix(1)) {
      value = value * 10 + (rest.front() - '0');
    }
    matched = matched && digits >= least_digits && value <= largest;
    return value;
  }
};

Nanos scan_day(Scanner& text) {
  constexpr int last_year = 2200;  // Well within what Nanos can hold.
  const bool day_first = text.rest.size() > 2 && (text.rest[1] == '.' || text.rest[2] == '.');
  int year = day_first ? text.number(1, 2, 31) : text.number(4, 4, last_year);
  const char separator = text.rest.starts_with('/') ? '/' : (text.rest.starts_with('.') ? '.' : '-');
  text.expect(separator);
  const int month = text.number(1, 2, 12);
  text.expect(separator);
  int day_of_month = day_first ? text.number(4, 4, last_year) : text.number(1, 2, 31);
  if (day_first) std::swap(year, day_of_month);
  const auto date = std::chrono::year(year) / month / day_of_month;
  text.matched = text.matched && date.ok() && year >= 1970;
  return text.matched ? std::chrono::sys_days(date).time_since_epoch().count() * day : 0;
}

Nanos scan_time_of_day(Scanner& text) {
  Nanos time = text.number(1, 2, 23) * hour;
  text.expect(':');
  time += text.number(2, 2, 59) * minute;
  if (!text.skip(':')) return time;
  time += text.number(2, 2, 60) * second;
  if (text.skip('.') || text.skip(',')) {
    text.matched = text.matched && text.at_digit();
    for (Nanos place = second / 10; text.at_digit(); place /= 10) time += text.number(1, 1, 9) * place;
  }
  return time;
}

Nanos offset_at(Nanos unix_time) {
  const std::time_t seconds = unix_time / second;
  std::tm parts{};
  localtime_r(&seconds, &parts);
  return parts.tm_gmtoff * second;
}

}  // namespace

DateReader::DateReader(std::optional<Nanos> utc_offset) : utc_offset_(utc_offset) {
  tzset();
}

std::optional<Nanos> DateReader::read(std::string_view text) {
  Scanner scanner{text};
  const Nanos midnight = scan_day(scanner);
  if (!scanner.skip('T') && !scanner.skip('_')) scanner.expect(' ');
  const Nanos wall_clock = midnight + scan_time_of_day(scanner);
  if (!scanner.matched) return std::nullopt;
  if (!scanner.rest.empty()) {
    const auto zone = parse_utc_offset(scanner.rest);
    return zone ? std::optional(wall_clock - *zone) : std::nullopt;
  }
  const Nanos offset = utc_offset_ ? *utc_offset_ : local_offset(wall_clock);
  if (!assumed_offset_) assumed_offset_ = offset;
  previous_ = wall_clock - offset;
  return previous_;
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

}  // namespace formats

std::optional<Nanos> parse_utc_offset(std::string_view text) {
  text = trim(text);
  if (text == "Z" || text == "z" || text == "UTC" || text == "GMT" || text == "0") return 0;
  if (text.starts_with("UTC") || text.starts_with("GMT")) text.remove_prefix(3);
  formats::Scanner scanner{text};
  const bool west = scanner.skip('-');
  if (!west) scanner.expect('+');
  Nanos offset = scanner.number(1, 2, 14) * formats::hour;
  if (scanner.skip(':') || scanner.at_digit()) offset += scanner.number(2, 2, 59) * formats::minute;
  if (!scanner.matched || !scanner.rest.empty()) return std::nullopt;
  return west ? -offset : offset;
}

std::optional<Nanos> parse_date(std::string_view text, std::optional<Nanos> utc_offset) {
  return formats::DateReader(utc_offset).read(trim(text));
}

}  // namespace wattline
