#include "formats/power/cpu/perf_line.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "formats/table/numbers.hpp"
#include "formats/text/characters.hpp"

namespace wattline::formats {
namespace {

constexpr std::string_view duration_event = "duration_time";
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

std::string_view take_field(std::string_view& text) {
  const auto field = text.substr(0, text.find_first_of(separators));
  text = stripped(text.substr(field.size()));
  return field;
}

/// perf writes two decimals, or six in JSON, so a mark with three digits after it groups thousands.
std::optional<double> number_in_any_locale(std::string_view text) {
  const auto mark = text.find_last_of(".,");
  const bool has_decimals = mark != std::string_view::npos && text.size() - mark != 4;
  std::string digits;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const bool groups = contains(" .,'", text.substr(at, 1)) || static_cast<unsigned char>(text[at]) >= 0x80;
    if (!is_digit(text[at]) && !groups) return std::nullopt;
    if (is_digit(text[at])) digits += text[at];
    if (has_decimals && at == mark) digits += '.';
  }
  return parse_double(digits);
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
  count.value = number_in_any_locale(text);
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

/// `before` is the line up to the event: perhaps a time, perhaps a place and its CPUs, the value, its unit.
bool read_text_count(std::string_view before, std::string_view unit, PerfCount& count) {
  count.for_people = before.ends_with(' ');
  before = stripped(before);
  if (!before.ends_with(unit) && !before.ends_with('>')) return false;
  if (before.ends_with(unit)) before = stripped(before.substr(0, before.size() - unit.size()));
  constexpr std::size_t point_and_nanoseconds = 10;
  std::string_view rest = before;
  if (const auto first = take_field(rest); !rest.empty() && first.size() > point_and_nanoseconds &&
                                           first[first.size() - point_and_nanoseconds] == '.' &&
                                           first.find('.') == first.rfind('.') && !contains(first, ",")) {
    count.time = exact_time(first, second);
    before = rest;
  } else if (first == "summary") {
    before = rest;
  }
  rest = before;
  if (auto place = place_named(take_field(rest))) {
    count.place = std::move(*place);
    if (!count.place.starts_with("-cpu")) take_field(rest);
    before = rest;
  }
  read_value(before, count);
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
  if (!contains(line, "seconds time elapsed")) return std::nullopt;
  line = trim(line);
  std::string digits(line.substr(0, line.find(' ')));
  std::ranges::replace(digits, ',', '.');
  return exact_time(digits, second);
}

}  // namespace wattline::formats
