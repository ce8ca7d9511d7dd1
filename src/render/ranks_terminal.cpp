#include "render/ranks_terminal.hpp"

#include "analysis/report/waiting.hpp"
#include "render/report_parts.hpp"
#include "render/text_table.hpp"

namespace wattline {
namespace {

std::string seconds_text(double seconds) {
  return formatted("{:.3f}", seconds);
}

std::string ranks_table(const Report& report, const TerminalStyle& style, std::size_t most_rows) {
  const ColumnUnit unit = energy_unit(report);
  const auto any_rank = [&](auto has) { return std::ranges::any_of(report.ranks, has); };
  const bool has_steps =
      any_rank([&](const RankRow& rank) { return rank.step != report.ranks.front().step; });
  const bool has_mpi = any_rank([](const RankRow& rank) { return rank.mpi_time_s > 0; });
  const bool has_collectives = any_rank([](const RankRow& rank) { return rank.communication_time_s > 0; });

  std::vector<Column> columns{{"rank"}, {"node"}, {formatted("energy {}", unit.name()), Align::right}};
  const auto add_columns = [&](std::string_view part) {
    columns.push_back({formatted("{} s", part), Align::right});
    columns.push_back({formatted("{} {}", part, unit.name()), Align::right});
  };
  if (has_mpi) add_columns("MPI");
  if (has_mpi) add_columns("waiting");
  if (has_collectives) add_columns("communication");
  if (has_steps) columns.push_back({"step"});

  TextTable table(std::move(columns));
  const auto shown = first_rows(report.ranks, most_rows);
  for (const RankRow& rank : shown) {
    std::vector<std::string> cells{std::to_string(rank.rank), rank.node, unit.number(rank.energy_j)};
    const auto add_cells = [&](double seconds, std::optional<double> joules) {
      cells.insert(cells.end(), {seconds_text(seconds), unit.number(joules)});
    };
    const WaitRow waits = all_waits_of(rank);
    if (has_mpi) add_cells(rank.mpi_time_s, rank.mpi_energy_j);
    if (has_mpi) add_cells(waits.time_s, waits.energy_j);
    if (has_collectives) add_cells(rank.communication_time_s, rank.communication_energy_j);
    if (has_steps) cells.push_back(rank.step);
    table.add_row(cells);
  }
  return heading("Ranks", report, style) + table.render(style) +
         rows_left_out(shown.size(), report.ranks.size());
}

std::string imbalance_text(const Imbalance& imbalance, const Report& report) {
  const std::string joules =
      imbalance.energy_j
          ? formatted(" and {} ({} of the total)", energy_unit(report).with_unit(*imbalance.energy_j),
                      percent_text(report.share_of(imbalance.energy_j)))
          : "";
  return formatted("Imbalance cost at least {}{}. Rank {} waited least, so the others waited for it.",
                   format_duration(imbalance.time_s), joules, imbalance.latest_rank);
}

std::string waiting_table(const Report& report, const TerminalStyle& style, std::size_t most_rows) {
  const std::optional<Waiting> waiting = find_waiting(report.ranks);
  if (!waiting) return "";
  const ColumnUnit unit = energy_unit(report);
  TextTable table({{"call"},
                   {"all ranks s", Align::right},
                   {formatted("energy {}", unit.name()), Align::right},
                   {"least of a rank s", Align::right},
                   {"most s", Align::right}});
  const auto shown = first_rows(waiting->calls, most_rows);
  for (const CallWaiting& call : shown) {
    table.add_row({call.total.call, seconds_text(call.total.time_s), unit.number(call.total.energy_j),
                   seconds_text(call.least_s), seconds_text(call.most_s)});
  }
  return heading("Waiting in MPI", report, style) + table.render(style) +
         rows_left_out(shown.size(), waiting->calls.size()) +
         (waiting->imbalance ? wrapped("  ", imbalance_text(*waiting->imbalance, report), style) : "");
}

}  // namespace

std::string ranks_section(const Report& report, const TerminalStyle& style, std::size_t most_rows) {
  if (report.ranks.empty() || (report.ranks.size() == 1 && report.ranks[0].communication_time_s == 0))
    return "";
  return ranks_table(report, style, most_rows) + waiting_table(report, style, most_rows);
}

}  // namespace wattline
