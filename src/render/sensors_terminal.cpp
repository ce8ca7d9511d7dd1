#include "render/sensors_terminal.hpp"

#include <algorithm>

#include "base/formatted.hpp"
#include "base/text.hpp"
#include "base/wording.hpp"
#include "render/text_table.hpp"
#include "render/units.hpp"

namespace wattline {
namespace {

std::string duration_text(std::optional<double> seconds) {
  return seconds ? format_duration(*seconds) : "-";
}

std::string refresh_text(const SurveyedChannel& channel) {
  const bool is_assumed = channel.update_period_s && !channel.period_was_observed;
  return duration_text(channel.update_period_s) + (is_assumed ? "*" : " ");
}

std::string value_text(const SurveyedChannel& channel) {
  if (!channel.latest) return "no reading";
  const double value = *channel.latest;
  switch (channel.quantity) {
    case Quantity::energy:
    case Quantity::power:
      return channel.mean_power_w ? watts_text(channel.mean_power_w) + " W" : "-";
    case Quantity::power_cap:
      return watts_text(value) + " W";
    case Quantity::temperature:
      return formatted("{:.0f} C", value);
    case Quantity::frequency:
      return formatted("{:.0f} MHz", value / 1e6);
    case Quantity::utilisation:
      return percent_text(value);
    case Quantity::throttle:
      return formatted("{:#x}", static_cast<std::int64_t>(value));
    case Quantity::cpu_time:
      return format_duration(value);
    case Quantity::other:
      break;
  }
  return formatted("{:g}", value);
}

std::string headline(const SensorSurvey& survey) {
  const std::string node = printable(survey.node);
  if (!survey.power_w) return formatted("{}: no meter of this job gave a usable reading", node);
  if (survey.origin == Origin::modelled) {
    return formatted("{}: no sensor can be counted, so energy is modelled from CPU time ({} W now)", node,
                     watts_text(survey.power_w));
  }
  const auto counted = std::ranges::count(survey.meters, true, &SurveyedMeter::counted);
  return formatted("{}: {} W now, measured by {}", node, watts_text(survey.power_w),
                   counted_noun(counted, "counted meter"));
}

std::string meters_table(const SensorSurvey& survey, const TerminalStyle& style) {
  TextTable table({{"meter"},
                   {"origin"},
                   {"counted"},
                   {"W", Align::right},
                   {"refresh ", Align::right},
                   {"read cost", Align::right},
                   {"scope"}});
  for (const SurveyedMeter& row : survey.meters) {
    const bool is_left_out = !row.left_out_because.empty();
    table.add_row({std::string(2 * row.depth, ' ') + row.meter.id, std::string(name_of(row.meter.origin)),
                   row.counted ? "yes" : (is_left_out ? "no" : "in parent"),
                   watts_text(row.source.mean_power_w), refresh_text(row.source),
                   duration_text(row.source.read_cost_s),
                   row.meter.description + (is_left_out ? "; not counted: " + row.left_out_because : "")});
  }
  return table.render(style);
}

std::string channels_table(const SensorSurvey& survey, const TerminalStyle& style) {
  TextTable table({{"meter"},
                   {"channel"},
                   {"now", Align::right},
                   {"refresh ", Align::right},
                   {"window", Align::right},
                   {"read cost", Align::right},
                   {""}});
  bool any_assumed = false;
  for (const SurveyedMeter& row : survey.meters) {
    for (const SurveyedChannel& channel : row.channels) {
      any_assumed |= refresh_text(channel).ends_with('*');
      table.add_row({&channel == row.channels.data() ? row.meter.id : "", channel.name, value_text(channel),
                     refresh_text(channel), duration_text(channel.window_s),
                     duration_text(channel.read_cost_s),
                     channel.name == row.source.name ? "gives the joules" : ""});
    }
  }
  const char* note =
      "the value changed too seldom to tell; this is its known period, or the time between reads";
  return table.render(style) + (any_assumed ? wrapped("  * ", note, style) : "");
}

std::string absent_lines(const SensorSurvey& survey, const TerminalStyle& style) {
  std::string text;
  for (const AbsentSource& absent : survey.absent) {
    const char* effect = absent.leaves_energy_unmeasured ? ", so this energy goes unmeasured" : "";
    text += wrapped(formatted("  {:<14}", absent.source), absent.reason + effect, style);
    text += wrapped(formatted("  {:<14}remedy: ", ""), absent.remedy, style);
  }
  return text;
}

}  // namespace

std::string render_sensors(const SensorSurvey& survey, const TerminalStyle& style) {
  const auto section = [](const std::string& title, const std::string& body) {
    return body.empty() ? "" : formatted("\n{}\n{}", title, body);
  };
  std::string warnings;
  for (const Warning& warning : survey.warnings) warnings += wrapped("  - ", warning.message, style);
  return style.bold(headline(survey)) + '\n' + section(style.bold("Meters"), meters_table(survey, style)) +
         section(style.bold("Channels"), channels_table(survey, style)) +
         section(style.bold("Absent"), absent_lines(survey, style)) +
         section(style.yellow("Warnings"), warnings) +
         formatted("\n{} wattline record -- COMMAND\n", style.bold("Next:"));
}

}  // namespace wattline
