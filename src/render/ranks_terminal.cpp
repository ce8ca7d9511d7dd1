#include "render/ranks_terminal.hpp"

#include "render/report_parts.hpp"
#include "render/text_table.hpp"

namespace wattline {

std::string ranks_section(const Report& report, const TerminalStyle& style, std::size_t most_rows) {
  if (report.ranks.size() < 2) return "";
  const ColumnUnit unit = energy_unit(report);
  TextTable table({{"rank"},
                   {"node"},
                   {formatted("in regions {}", unit.name()), Align::right},
                   {"MPI time s", Align::right},
                   {formatted("MPI {}", unit.name()), Align::right}});
  const auto shown = first_rows(report.ranks, most_rows);
  for (const RankRow& rank : shown) {
    table.add_row({std::to_string(rank.rank), rank.node, unit.number(rank.energy_j),
                   formatted("{:.3f}", rank.mpi_time_s), unit.number(rank.mpi_energy_j)});
  }
  return heading("Ranks", report, style) + table.render(style) +
         rows_left_out(shown.size(), report.ranks.size());
}

}  // namespace wattline
