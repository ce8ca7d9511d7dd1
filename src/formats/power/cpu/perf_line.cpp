#include "formats/power/cpu/perf_line.hpp"

#include <algorithm>
#include <array>
#include <utility>
#include <vector>

#include "formats/table/numbers.hpp"
#include "formats/text/characters.hpp"
#include "formats/text/dates.hpp"

namespace wattline::formats {
namespace {

constexpr std::string_view duration_event = "duration_time";
constexpr std::string_view numerals = "0123456789";
constexpr std::string_view separators = " \t,;:|";

/// "energy-core" is AMD's name, and must come after Intel's, which starts with it.
constexpr std::array<std::pair<std::string_view, MeterKind>, 6> energy_events{
    {{"energy-pkg", MeterKind::package},
     {"energy-ram", MeterKind::dram},
     {"energy-cores", MeterKind::core},
     {"energy-core", MeterKind::core},
     {"energy-gpu", MeterKind::uncore},
     {"energy-psys", MeterKind::platform}}};

std::string_view stripped(std::string_view text) {
  const auto first = text.find_first_not_of(separators);
  return first == std::string_view::npos ? std::string_view()
                                         : text.substr(first, text.find_last_not_of(separators) + 1 - first);
}

/// A space as the separator stands for any run of spaces and tabs.
std::string_view take_field(std::string_view& text, char separator) {
  const auto end = std::min(separator == ' ' ? text.find_first_of(" \t") : text.find(separator), text.size());
  const auto field = trim(text.substr(0, end));
  text = trim(text.substr(std::min(end + 1, text.size())));
  return field;
}

bool is_digits(std::string_view text) {
  return !text.empty() && std::ranges::all_of(text, is_digit);
}

/// The digits of a whole number, if one mark throughout parts them into thousands, or into lakhs as in India.
std::optional<std::string> ungrouped(std::string_view text) {
  const auto first = text.find_first_not_of(numerals);
  if (first == std::string_view::npos) return std::string(text);
  const auto mark = text.substr(first, text.find_first_of(numerals, first) - first);
  const bool wide_mark =
      mark.size() <= 3 && std::ranges::all_of(mark, [](unsigned char byte) { return byte >= 0x80; });
  if (first == 0 || first > 3 || text[0] == '0' ||
      !(wide_mark || (mark.size() == 1 && contains(" .,'", mark))))
    return std::nullopt;
  std::string digits(text.substr(0, first));
  for (text.remove_prefix(first); !text.empty();) {
    if (!text.starts_with(mark)) return std::nullopt;
    text.remove_prefix(mark.size());
    const auto group = text.substr(0, text.find_first_not_of(numerals));
    text.remove_prefix(group.size());
    if (group.size() != 3 && !(group.size() == 2 && mark == "," && !text.empty())) return std::nullopt;
    digits += group;
  }
  return digits;
}

/// Joules have decimals, so their last mark groups thousands only if it comes twice. Nanoseconds have none.
std::optional<double> number_in_any_locale(std::string_view text, bool in_joules) {
  const auto mark = text.find_last_of(".,");
  const bool three_follow = mark != std::string_view::npos && text.size() - mark == 4;
  const bool has_decimals =
      mark != std::string_view::npos && text.find(text[mark]) == mark && (in_joules || !three_follow);
  const auto whole = ungrouped(has_decimals ? text.substr(0, mark) : text);
  if (!whole || whole->empty()) return std::nullopt;
  if (!has_decimals) return parse_double(*whole);
  const auto decimals = text.substr(mark + 1);
  // perf never writes "1,234" joules, which may be read in two ways.
  if (!is_digits(decimals) || (three_follow && text[mark] == ',')) return std::nullopt;
  return parse_double(*whole + "." + std::string(decimals));
}

/// Seconds with a decimal point or comma.
std::optional<Nanos> seconds_in(std::string_view text) {
  const auto mark = text.find_first_of(".,");
  if (mark == std::string_view::npos || !is_digits(text.substr(0, mark)) || !is_digits(text.substr(mark + 1)))
    return std::nullopt;
  std::string digits(text);
  digits[mark] = '.';
  return exact_time(digits, second);
}

/// Nothing for a field that is not one of perf's names for a socket, die, core, node or CPU.
std::optional<std::string> place_named(std::string_view field) {
  if (field.starts_with("CPU") && parse_integer(field.substr(3)))
    return "-cpu" + std::string(field.substr(3));
  if (field.size() < 2 || !is_digit(field[1])) return std::nullopt;
  if (field[0] == 'N') return "-node" + std::string(field.substr(1));
  if (field[0] != 'S') return std::nullopt;
  std::string place = to_lower(field.substr(1));
  if (const auto die = place.find("-d"); die != std::string::npos) place.insert(die + 2, "ie");
  return place;
}

void read_value(std::string_view text, PerfCount& count) {
  if (text.starts_with("<not ")) return;
  count.value = number_in_any_locale(text, count.kind.has_value());
  count.garbled = !count.value;
}

/// Looked up in the text, since perf writes invalid JSON in locales with a decimal comma.
std::string_view json_field(std::string_view line, std::string_view quoted_key) {
  const auto key = line.find(quoted_key);
  if (key == std::string_view::npos) return {};
  line = stripped(line.substr(key + quoted_key.size()));
  if (line.starts_with('"')) return line.substr(1, line.find('"', 1) - 1);
  return line.substr(0, line.find_first_of(",}"));
}

void read_json_count(std::string_view line, PerfCount& count) {
  if (const auto time = json_field(line, "\"interval\""); !time.empty())
    count.time = exact_time(time, second);
  for (const std::string_view key :
       {"\"socket\"", "\"die\"", "\"core\"", "\"node\"", "\"cluster\"", "\"cache\""}) {
    if (auto place = place_named(json_field(line, key))) count.place = std::move(*place);
  }
  if (const auto cpu = json_field(line, "\"cpu\""); !cpu.empty()) count.place = "-cpu" + std::string(cpu);
  read_value(json_field(line, "\"counter-value\""), count);
}

/// Takes the time of -I, if more follows it.
std::optional<Nanos> take_time(std::string_view& text, char separator) {
  constexpr std::size_t microsecond_digits = 6;
  std::string_view rest = text;
  std::string time(take_field(rest, separator));
  if (separator == ',' && is_digits(time)) {  // Its decimal comma may have split it.
    const auto decimals = take_field(rest, separator);
    if (decimals.size() >= microsecond_digits) time += "." + std::string(decimals);
  }
  const auto seconds = rest.empty() ? std::nullopt : seconds_in(time);
  if (seconds || (time == "summary" && !rest.empty())) text = rest;
  return seconds;
}

/// `text` is perhaps a time, perhaps a place and its CPUs, and the value. Anything else garbles the count.
PerfCount with_fields(PerfCount count, std::string_view text, char separator) {
  count.time = take_time(text, separator);
  std::string_view rest = text;
  if (auto place = place_named(take_field(rest, separator))) {
    count.place = std::move(*place);
    if (!count.place.starts_with("-cpu")) take_field(rest, separator);
    text = rest;
  }
  read_value(text, count);
  // -x groups no thousands, so a separator within the value can only be its decimal comma.
  if (const auto at = text.find(separator); separator != ' ' && at != std::string_view::npos) {
    const auto decimals = text.substr(at + 1);
    if (!is_digits(text.substr(0, at)) || !is_digits(decimals) || decimals.size() < 2) count.garbled = true;
  }
  return count;
}

/// What is left of `text` for each way in which its start may be a time that a script put there.
std::vector<std::string_view> without_stamp(std::string_view text, char separator) {
  constexpr std::size_t longest_stamp = 48;
  const auto is_stamp = [](std::string_view start) {
    return stamp_in(start) &&
           (start.find_first_of(":-/") != std::string_view::npos ||
            parse_double(stripped(start.substr(start.find_first_of(numerals)))) || start.starts_with('['));
  };
  std::vector<std::string_view> rests;
  for (std::size_t end = 1; end < std::min(text.size(), longest_stamp); ++end) {
    if ((text[end] != ' ' && text[end] != '\t' && text[end] != separator) || text[end - 1] == ' ') continue;
    const auto start = text.substr(0, end);
    // A time of day may follow a date without a year.
    const auto last_word = start.substr(start.find_last_of(' ') + 1);
    if (is_stamp(start) || (contains(last_word, ":") && is_stamp(last_word)))
      rests.push_back(stripped(text.substr(end)));
  }
  return rests;
}

/// `before` is the line up to the event, and ends with the value and its unit.
bool read_text_count(std::string_view before, std::string_view unit, PerfCount& count) {
  count.for_people = before.ends_with(' ');
  const auto last_mark = trim(before).empty() ? ' ' : trim(before).back();
  const char separator = separators.find(last_mark) == std::string_view::npos ? ' ' : last_mark;
  before = stripped(before);
  if (!before.ends_with(unit) && !before.ends_with('>')) return false;
  if (before.ends_with(unit)) before = stripped(before.substr(0, before.size() - unit.size()));
  const PerfCount blank = count;
  const auto rests = without_stamp(before, separator);
  if (rests.empty()) count = with_fields(blank, before, separator);
  for (const auto rest : rests) {
    count = with_fields(blank, rest, separator);
    if (!count.garbled) break;
  }
  return true;
}

}  // namespace

std::optional<PerfCount> read_perf_count(std::string_view line) {
  PerfCount count{.event = duration_event};
  const auto* const known =
      std::ranges::find_if(energy_events, [&](const auto& event) { return contains(line, event.first); });
  if (known != energy_events.end()) {
    count.event = known->first;
    count.kind = known->second;
  }
  const auto at = line.find(count.event);
  if (at == std::string_view::npos) return std::nullopt;
  if (contains(line, "\"counter-value\"")) {
    read_json_count(line, count);
    return count;
  }
  // The event's name may start with that of its source, such as "power/".
  const auto start = line.find_last_of(separators, at);
  if (start == std::string_view::npos) return std::nullopt;
  return read_text_count(line.substr(0, start + 1), count.kind ? "Joules" : "ns", count)
             ? std::optional(count)
             : std::nullopt;
}

std::optional<Nanos> read_perf_elapsed(std::string_view line) {
  const auto words = line.find("seconds time elapsed");
  if (words == std::string_view::npos) return std::nullopt;
  // With -r a deviation follows the time, and a script may have put anything before it.
  line = line.substr(0, words);
  line = trim(line.substr(0, line.find("+-")));
  std::string digits(line.substr(line.find_last_of(" \t") + 1));
  std::ranges::replace(digits, ',', '.');
  return exact_time(digits, second);
}

}  // namespace wattline::formats
