#include "formats/table/time_reader.hpp"

#include "base/formatted.hpp"
#include "formats/text/characters.hpp"
#include "formats/text/units.hpp"

namespace wattline::formats {

TimeReader::TimeReader(TableReader& table, std::optional<Nanos> utc_offset, std::optional<Nanos> bare_unit)
    : table_(table),
      dates_(utc_offset, table.layout().date_order),
      bare_unit_(bare_unit),
      date_column_(table.header().find({"date"})) {
  for (const auto& column : table.header().columns) header_units_.push_back(time_unit_named(column.unit));
}

std::optional<Nanos> TimeReader::read(std::size_t column) {
  if (table_.cell(column).find(':') != std::string_view::npos) return read_date(column);
  const auto number = read_number(column);
  return number ? number : read_date(column);
}

std::optional<Nanos> TimeReader::read_date(std::size_t column) {
  std::string_view text = table_.cell(column);
  if (date_column_ && date_column_ != column && text.find(':') <= 2) {
    text = joined_date_.assign(table_.cell(*date_column_)).append(" ").append(text);
  }
  const auto time = dates_.read_clock(text);
  if (!time && dates_.order_is_open()) {
    throw table_.error(formatted("the date {} can be read in several ways", excerpt(text)),
                       open_date_order_remedy);
  }
  return time;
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
  if (const auto unit = unix_time_unit(parse_double(number.digits).value_or(0))) return *unit;
  if (bare_unit_) return *bare_unit_;
  throw table_.error(
      formatted("the time {} has no unit", excerpt(table_.cell(column))),
      formatted("give --time-unit s, ms, us or ns, or rename the column {} to time_s, time_ms or time_us",
                excerpt(table_.header().columns[column].name)));
}

void TimeReader::finish(Warnings& warnings) const {
  dates_.add_warnings(table_.file(), warnings);
}

}  // namespace wattline::formats
