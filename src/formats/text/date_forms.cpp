#include "formats/text/date_forms.hpp"

#include <array>
#include <chrono>
#include <utility>

#include "formats/import.hpp"
#include "formats/text/characters.hpp"

namespace wattline {
namespace formats {
namespace {

constexpr int last_year = 2100;  // So that the difference of two times cannot overflow.

constexpr std::array<std::string_view, 12> months{"january",   "february", "march",    "april",
                                                  "may",       "june",     "july",     "august",
                                                  "september", "october",  "november", "december"};
constexpr std::array<std::string_view, 7> weekdays{"monday", "tuesday",  "wednesday", "thursday",
                                                   "friday", "saturday", "sunday"};
/// Only those with one meaning. CST, IST and BST have several.
constexpr std::array<std::pair<std::string_view, int>, 18> zone_hours{{{"WET", 0},
                                                                       {"WEST", 1},
                                                                       {"CET", 1},
                                                                       {"CEST", 2},
                                                                       {"EET", 2},
                                                                       {"EEST", 3},
                                                                       {"MSK", 3},
                                                                       {"HKT", 8},
                                                                       {"JST", 9},
                                                                       {"KST", 9},
                                                                       {"AEST", 10},
                                                                       {"AEDT", 11},
                                                                       {"EDT", -4},
                                                                       {"EST", -5},
                                                                       {"MDT", -6},
                                                                       {"MST", -7},
                                                                       {"PDT", -7},
                                                                       {"PST", -8}}};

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
  /// The first character that it passed; zero for none.
  char skip_any(std::string_view wanted) {
    const auto length = std::min(rest.find_first_not_of(wanted), rest.size());
    const char first = length > 0 ? rest.front() : '\0';
    rest.remove_prefix(length);
    return first;
  }
  bool at_digit() const { return starts_with_digit(rest); }
  std::size_t digits_ahead() const { return std::ranges::find_if_not(rest, is_digit) - rest.begin(); }
  std::string_view word_ahead() const {
    return rest.substr(0, std::ranges::find_if_not(rest, is_letter) - rest.begin());
  }

  int number(int least_digits, int most_digits, int largest) {
    int value = 0;
    int digits = 0;
    for (; digits < most_digits && at_digit(); ++digits, rest.remove_prefix(1)) {
      value = value * 10 + (rest.front() - '0');
    }
    matched = matched && digits >= least_digits && value <= largest;
    return value;
  }

  /// The place, from one, of the name that the next word is or abbreviates; zero for none.
  template <std::size_t Count>
  int name(const std::array<std::string_view, Count>& names) {
    const std::string word = to_lower(word_ahead());
    for (std::size_t index = 0; word.size() >= 3 && index < Count; ++index) {
      if (!names[index].starts_with(word)) continue;
      rest.remove_prefix(word.size());
      return static_cast<int>(index) + 1;
    }
    return 0;
  }

  int year() {
    if (digits_ahead() == 2) return 2000 + number(2, 2, 99);
    return number(4, 4, last_year);
  }

  Nanos seconds() {
    Nanos time = number(2, 2, 60) * second;
    if (skip('.') || skip(',')) {
      matched = matched && at_digit();
      for (Nanos place = second / 10; at_digit(); place /= 10, rest.remove_prefix(1)) {
        time += (rest.front() - '0') * place;
      }
    }
    return time;
  }
};

struct Day {
  int year = 0;  ///< Zero where it follows the time, as `date` writes it.
  int month = 0;
  int of_month = 0;
};

constexpr std::string_view marks = "-/., ";

/// Three numbers, of which the first has at most two digits and has been taken.
Day scan_short_numbers(Scanner& text, int first, char mark, WrittenDate& date) {
  const int middle = text.number(1, 2, 31);
  text.expect(mark);
  const bool short_year = text.digits_ahead() < 4;
  if (date.order == DateOrder::year_first) return {2000 + first, middle, text.number(1, 2, 31)};
  if (date.order == DateOrder::unknown) {
    if (middle > 12) {
      date.order = DateOrder::month_first;
    } else if (mark == '.' || (first > 12 && !short_year)) {
      date.order = DateOrder::day_first;
    } else {
      date.ambiguous = first != middle || short_year;
    }
  }
  return date.order == DateOrder::month_first ? Day{text.year(), first, middle}
                                              : Day{text.year(), middle, first};
}

Day scan_day(Scanner& text, WrittenDate& date) {
  if (text.name(weekdays) > 0) text.skip_any(marks);
  if (const int month = text.name(months)) {
    text.skip_any(marks);
    const int of_month = text.number(1, 2, 31);
    if (Scanner ahead = text; ahead.skip_any(marks) != 0 && ahead.digits_ahead() == 4) {
      text = ahead;
      return {text.year(), month, of_month};
    }
    return {0, month, of_month};
  }
  if (text.digits_ahead() == 8)
    return {text.number(4, 4, last_year), text.number(2, 2, 12), text.number(2, 2, 31)};
  const bool year_first = text.digits_ahead() == 4;
  const int first = year_first ? text.year() : text.number(1, 2, 99);
  const char mark = text.skip_any(marks);
  int month = text.name(months);
  text.matched = text.matched && (month > 0 || (mark != ' ' && mark != ','));
  if (month == 0 && !year_first) return scan_short_numbers(text, first, mark, date);
  if (month == 0) month = text.number(1, 2, 12);
  text.matched = text.skip_any(marks) != 0 && text.matched;
  if (year_first) return {first, month, text.number(1, 2, 31)};
  return {text.rest.find(':') <= 2 ? 0 : text.year(), month, first};
}

/// Sets the minutes since midnight and the seconds. False if it has no seconds.
bool scan_clock(Scanner& text, WrittenDate& date) {
  const bool compact = text.digits_ahead() == 6;
  int hours = text.number(1, 2, 23);
  const bool dashes = !compact && text.skip('-');  // As in file names.
  if (!compact && !dashes) text.expect(':');
  const int minutes = text.number(2, 2, 59);
  const bool has_seconds = compact || text.skip(dashes ? '-' : ':');
  if (has_seconds) {
    date.before_seconds.remove_suffix(text.rest.size());
    date.seconds = text.seconds();
    date.after_seconds = text.rest;
  } else {
    date.before_seconds = {};
  }
  Scanner ahead = text;
  ahead.skip_any(" \u00a0\u202f");
  if (const auto half = to_lower(ahead.word_ahead()); half == "am" || half == "pm") {
    text.rest = ahead.rest.substr(2);
    text.matched = text.matched && hours >= 1 && hours <= 12;
    hours = hours % 12 + (half == "pm" ? 12 : 0);
  }
  date.minutes = hours * hour + minutes * minute;
  return has_seconds;
}

/// False for text that is no zone. A name with several meanings leaves the zone unset.
bool read_zone(std::string_view text, WrittenDate& date) {
  if (text.empty()) return true;
  date.zone = parse_utc_offset(text);
  for (const auto& [name, hours] : zone_hours) {
    if (name == text) date.zone = hours * hour;
  }
  return date.zone || (text.size() >= 3 && text.size() <= 4 && text.ends_with('T') &&
                       std::ranges::all_of(text, is_letter));
}

}  // namespace

std::optional<WrittenDate> scan_date(std::string_view text, DateOrder order) {
  WrittenDate date{.order = order, .before_seconds = text};
  Scanner scanner{text};
  Day written = scan_day(scanner, date);
  if (scanner.skip_any("T_-, ") == 0) return std::nullopt;
  scan_clock(scanner, date);
  std::string_view zone = trim(scanner.rest);
  if (written.year == 0 && zone.size() >= 4) {
    written.year = static_cast<int>(parse_integer(zone.substr(zone.size() - 4)).value_or(0));
    zone = trim(zone.substr(0, zone.size() - 4));
  }
  const auto civil = std::chrono::year(written.year) / written.month / written.of_month;
  if (!scanner.matched || !civil.ok() || written.year < 1970 || written.year > last_year ||
      !read_zone(zone, date)) {
    return std::nullopt;
  }
  date.minutes += std::chrono::sys_days(civil).time_since_epoch().count() * day;
  return date;
}

std::optional<Nanos> scan_time_of_day(std::string_view text) {
  WrittenDate date{.before_seconds = text};
  Scanner scanner{text};
  // Without seconds, it may as well be minutes and seconds.
  const bool whole =
      contains(text, ":") && scan_clock(scanner, date) && scanner.matched && scanner.rest.empty();
  return whole ? std::optional(date.minutes + date.seconds) : std::nullopt;
}

std::optional<Nanos> scan_seconds(std::string_view text) {
  Scanner scanner{text};
  const Nanos seconds = scanner.seconds();
  return scanner.matched && scanner.rest.empty() ? std::optional(seconds) : std::nullopt;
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

}  // namespace wattline
