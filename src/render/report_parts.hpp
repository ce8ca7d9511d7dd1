// What the sections of a terminal report have in common.
#pragma once

#include <algorithm>
#include <span>
#include <string>

#include "analysis/report/report.hpp"
#include "base/formatted.hpp"
#include "render/terminal_style.hpp"
#include "render/units.hpp"

namespace wattline {

inline ColumnUnit energy_unit(const Report& report) {
  return ColumnUnit::joules(report.energy_j.value_or(0));
}

inline std::string heading(std::string_view title, const Report& report, const TerminalStyle& style) {
  return '\n' + style.bold(title) + (report.origin == Origin::modelled ? " (modelled)\n" : "\n");
}

inline std::string rows_left_out(std::size_t shown, std::size_t all) {
  return shown < all ? formatted("  and {} more; --top 0 shows all\n", all - shown) : "";
}

template <typename Row>
std::span<const Row> first_rows(const std::vector<Row>& rows, std::size_t most) {
  return std::span(rows).first(std::min(rows.size(), most));
}

}  // namespace wattline
