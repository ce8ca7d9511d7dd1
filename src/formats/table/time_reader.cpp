#include "formats/table/time_reader.hpp"

#include "base/formatted.hpp"
#include "formats/text/characters.hpp"
#include "formats/text/units.hpp"

namespace wattline::formats {

TimeReader::TimeReader(TableReader& table, std::optional<Nanos> utc_offset, std::optional<Nanos> bare_unit)
    : table_(table), dates_(utc_offset), bare_unit_(bare_unit) {
  for (const auto& column : table.header().columns) header_units_.push_back(time_unit_named(column.unit));
}

std::optional<Nanos> TimeReader::read(std::size_t column) {
  const auto cell = table_.cell(column);
  return cell.find(':') == std::string_view::npos ? read_number(column) : dates_.read(cell);
}

std::optional<Nanos> TimeReader::read_number(std::size_t column) {
  const auto number = table_.number(column);
  if (!number) return std::nullopt;
  auto unit = number->unit.empty() ? header_units_[column] : time_unit_named(number->unit);
  if (number->unit.empty() && table_.header().columns[column].unit.empty())
    unit = unit_of_bare(*number, column);
  return unit ? exact_time(number->digits, *unit) : std::nullopt;
}

Nanos TimeReader::unit_of_bare(const NumberText& number, std::size_t column) const {
  const double value = parse_double(number.digits).value_or(0);
  for (const Nanos unit : {second, millisecond, microsecond, Nanos{1}}) {
    const double share = value * static_cast<double>(unit) / static_cast<double>(earliest_unix_time);
    if (share >= 1 && share < 3) return unit;
  }
  if (bare_unit_) return *bare_unit_;
  throw table_.error(formatted("the time {} has no unit", excerpt(table_.cell(column))),
                     formatted("rename the column {} to time_s, time_ms or time_us",
                               excerpt(table_.header().columns[column].name)));
}

void TimeReader::finish(Warnings& warnings) const {
  if (!dates_.met_clock_change()) return;
  warnings.push_back(
      {"summer-time", formatted("{}: some dates fall in the hour that local summer time repeats "
                                "or skips, and are placed by the order of the rows; if the file "
                                "is not in local time, give --utc-offset",
                                table_.file())});
}

}  // namespace wattline::formats
