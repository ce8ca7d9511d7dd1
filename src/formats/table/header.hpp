#pragma once

#include <cstddef>
#include <initializer_list>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace wattline::formats {

struct Column {
  std::string name;  ///< As written, without a unit in brackets: "power.draw", "Power_mW".
  std::string key;   ///< Without any unit, in lower case, with "_" between words: "power_draw", "power".
  std::string unit;  ///< As written; empty for none.

  /// Whether a user would call it `text`, with or without its unit.
  bool answers_to(std::string_view text) const;
};

struct Header {
  std::vector<Column> columns;
  /// A script put the time before every line, this one included. The first column is then "timestamp".
  bool stamped = false;

  /// The column with the first of `keys` that occurs.
  std::optional<std::size_t> find(std::initializer_list<std::string_view> keys) const;
  /// For messages.
  std::string names() const;
};

Header header_from(std::span<const std::string_view> cells);

/// Takes units from a row such as "s,W" below the header. False if it is no such row.
bool adopt_units_row(Header& header, std::span<const std::string_view> cells);

}  // namespace wattline::formats
