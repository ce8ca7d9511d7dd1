#include "render/report_tables.hpp"

#include <algorithm>
#include <map>
#include <span>

#include "base/formatted.hpp"
#include "base/text.hpp"
#include "base/wording.hpp"
#include "render/report_parts.hpp"
#include "render/text_table.hpp"
#include "render/units.hpp"

namespace wattline {
namespace {

/// One row for each meter id, summed over the nodes that treat it alike.
std::vector<MeterRow> meters_across_nodes(const Report& report) {
  std::vector<MeterRow> rows;
  for (const MeterRow& meter : report.meters) {
    const auto same = std::ranges::find_if(rows, [&](const MeterRow& row) {
      return row.id == meter.id && row.counted == meter.counted &&
             row.left_out_because == meter.left_out_because;
    });
    if (same == rows.end()) {
      rows.push_back(meter);
    } else if (same->energy_j && meter.energy_j) {
      *same->energy_j += *meter.energy_j;
      if (same->covered_s && meter.covered_s) *same->covered_s += *meter.covered_s;
      same->update_period_s = std::max(same->update_period_s, meter.update_period_s);
    }
  }
  return rows;
}

std::string meter_note(const MeterRow& meter) {
  if (!meter.left_out_because.empty()) return "not counted: " + meter.left_out_because;
  return meter.description;
}

std::string verdict_text(const RegionRow& region, const Report& report) {
  if (!report.energy_j) return "";
  // The verdict says that the calls were long enough; it must not pass a model off as a measurement.
  return std::string(region.verdict() == Verdict::measured ? name_of(*report.origin)
                                                           : name_of(region.verdict()));
}

std::string margin_text(std::optional<double> joules, std::optional<double> high_j) {
  return joules && high_j && *joules > 0 ? percent_text(*high_j / *joules - 1) : "-";
}

/// The meters to split regions by, wholes before their parts. Rests are what the columns leave over.
std::vector<std::string> split_columns(const Report& report) {
  std::vector<std::string> ids;
  for (const MeterRow& meter : report.meters) {
    if (meter.left_out_because.empty() && meter.kind != MeterKind::rest &&
        std::ranges::count(ids, meter.id) == 0) {
      ids.push_back(meter.id);
    }
  }
  return ids;
}

std::optional<double> joules_on(const RegionRow& region, const std::string& meter) {
  if (!region.energy_j) return std::nullopt;
  double joules = 0;
  for (const JoulesByMeter* split : {&region.by_meter, &region.subtotals}) {
    if (const auto found = split->find(meter); found != split->end()) joules += found->second;
  }
  return joules;
}

}  // namespace

std::string meters_section(const Report& report, const TerminalStyle& style) {
  if (report.meters.empty()) return "";
  const ColumnUnit unit = energy_unit(report);
  const bool many_nodes = report.node_count() > 1;
  TextTable table({{"meter"},
                   {formatted("energy {}", unit.name()), Align::right},
                   {many_nodes ? "W a node" : "mean W", Align::right},
                   {"share", Align::right},
                   {"refresh", Align::right},
                   {"covers"}});
  std::map<std::string, std::size_t> depths;
  for (const MeterRow& meter : meters_across_nodes(report)) {
    const std::size_t depth = depths[meter.id] = meter.parent.empty() ? 0 : depths[meter.parent] + 1;
    table.add_row({std::string(2 * depth, ' ') + meter.id, unit.number(meter.energy_j),
                   watts_text(meter.mean_power_w()),
                   meter.left_out_because.empty() ? percent_text(report.share_of(meter.energy_j)) : "",
                   meter.update_period_s ? format_duration(*meter.update_period_s) : "-", meter_note(meter)});
  }
  return heading(many_nodes ? "Meters, summed over nodes" : "Meters", report, style) + table.render(style);
}

std::string regions_section(const Report& report, const TerminalStyle& style, std::size_t most_rows) {
  if (report.regions.empty()) return "";
  const auto shown = first_rows(report.regions, most_rows);
  const ColumnUnit unit = energy_unit(report);
  const ColumnUnit time_unit =
      ColumnUnit::seconds(std::ranges::max_element(shown, {}, &RegionRow::time_s)->time_s);
  TextTable table({{"name"},
                   {"kind"},
                   {"calls", Align::right},
                   {formatted("time {}", time_unit.name()), Align::right},
                   {formatted("incl. {}", unit.name()), Align::right},
                   {"+/-", Align::right},
                   {formatted("excl. {}", unit.name()), Align::right},
                   {"over idle", Align::right},
                   {"mean W", Align::right},
                   {"share", Align::right},
                   {"verdict"}});
  for (const RegionRow& region : shown) {
    table.add_row({region.name, std::string(name_of(region.kind)), std::to_string(region.calls),
                   time_unit.number(region.time_s), unit.number(region.energy_j),
                   margin_text(region.energy_j, region.high_j()),
                   region.energy_j ? unit.number(region.exclusive_j) : "-", unit.number(region.above_idle_j),
                   watts_text(region.mean_power_w()), percent_text(report.share_of(region.energy_j)),
                   verdict_text(region, report)});
  }
  if (shown.size() < report.regions.size() && report.energy_j) {
    double exclusive = 0;
    for (const RegionRow& region : std::span(report.regions).subspan(shown.size()))
      exclusive += region.exclusive_j;
    table.add_row({"(others)", "", "", "", "", "", unit.number(exclusive)});
  }
  if (report.energy_j) {
    table.add_row({"(unattributed)", "", "", "", "", "", unit.number(report.unattributed_j), "", "",
                   percent_text(report.share_of(report.unattributed_j))});
    table.add_row(
        {"(total)", "", "", "", "", "", unit.number(report.energy_j), unit.number(report.above_idle_j)});
  }
  return heading("Regions", report, style) + table.render(style) +
         rows_left_out(shown.size(), report.regions.size());
}

std::string groups_section(const Report& report, const TerminalStyle& style, std::size_t most_rows) {
  if (report.groups.empty()) return "";
  const ColumnUnit unit = energy_unit(report);
  TextTable table({{"members"},
                   {formatted("energy {}", unit.name()), Align::right},
                   {"+/-", Align::right},
                   {"share", Align::right}});
  const auto shown = first_rows(report.groups, most_rows);
  for (const GroupRow& group : shown) {
    std::vector<std::string> names(group.members.size());
    std::ranges::transform(group.members, names.begin(),
                           [](const Activity& member) { return quoted_name(member.name); });
    table.add_row({first_few(names), unit.number(group.energy_j), margin_text(group.energy_j, group.high_j()),
                   percent_text(report.share_of(group.energy_j))});
  }
  return heading("Groups that the readings cannot split", report, style) + table.render(style) +
         rows_left_out(shown.size(), report.groups.size());
}

std::string sensors_section(const Report& report, const TerminalStyle& style, std::size_t most_rows) {
  std::vector<std::string> lines;
  const bool many_nodes = report.node_count() > 1;
  for (const MeterRow& meter : report.meters) {
    const std::string name = many_nodes ? meter.node + " " + meter.id : meter.id;
    if (const auto& fit = meter.fit) {
      lines.push_back(
          formatted("{}: fitted through a {} window, {} lag and {} delay{}; {} of the variation explained, "
                    "{:.2g} W left",
                    name, format_duration(fit->response.window_s), format_duration(fit->response.lag_s),
                    format_duration(fit->response.delay_s), fit->calibrated ? " (calibrated)" : "",
                    percent_text(fit->explained), fit->residual_w));
    }
    if (meter.counter_j && meter.gauge_j && *meter.counter_j > 0) {
      lines.push_back(formatted("{}: its integrated power is {:+.1f}% from its counter", name,
                                100 * (*meter.gauge_j / *meter.counter_j - 1)));
    }
  }
  if (lines.empty()) return "";
  std::string text = heading("Sensors", report, style);
  for (const std::string& line : first_rows(lines, most_rows)) text += wrapped("  ", line, style);
  return text + rows_left_out(std::min(most_rows, lines.size()), lines.size());
}

std::string split_section(const Report& report, const TerminalStyle& style, std::size_t most_rows) {
  constexpr std::size_t name_width = 30;
  constexpr std::size_t number_width = 8;
  const std::vector<std::string> meters = split_columns(report);
  if (report.regions.empty() || meters.size() < 2) return "";
  const ColumnUnit unit = energy_unit(report);

  // Where the meters do not fit side by side, the table goes on below.
  std::vector<std::string> tables;
  for (auto next = meters.begin(); next != meters.end();) {
    std::vector<Column> columns{{"name"}};
    for (std::size_t width = name_width; next != meters.end(); ++next) {
      width += std::max(next->size(), number_width) + 2;
      if (width > style.columns && columns.size() > 1) break;
      columns.push_back({*next, Align::right});
    }
    TextTable table(columns);
    for (const RegionRow& region : first_rows(report.regions, most_rows)) {
      std::vector<std::string> cells{region.name};
      for (const Column& column : std::span(columns).subspan(1))
        cells.push_back(unit.number(joules_on(region, column.heading)));
      table.add_row(cells);
    }
    tables.push_back(table.render(style));
  }
  const bool nested = std::ranges::count(report.meters, MeterKind::rest, &MeterRow::kind) > 0;
  const std::string title = formatted("Regions by meter, inclusive {}{}", unit.name(),
                                      nested ? " (a meter includes its parts)" : "");
  return heading(title, report, style) + join(tables, "\n");
}

}  // namespace wattline
