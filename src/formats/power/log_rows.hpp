#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <vector>

#include "formats/power/power_log.hpp"
#include "formats/table/table_reader.hpp"

namespace wattline::formats {

/// Which columns of a table make it a power log.
struct LogColumns {
  std::optional<std::size_t> time;
  std::optional<std::size_t> device;
  std::vector<ValueColumn> values;
  /// The unit of times that state none, if the tool has one.
  std::optional<Nanos> time_unit;
};

/// Called for each usable row with its device's place in the log, to read further columns. Where devices
/// stand side by side, each is a row, and its columns lie `offset` to the right of the first one's.
using RowObserver = std::function<void(std::size_t device, std::size_t offset)>;

/// The column `offset` to the right if it repeats `column`; else that one, which all devices share.
std::size_t column_beside(const Header& header, std::size_t column, std::size_t offset);

/// Reads all rows of a table.
PowerLog read_log_rows(TableReader& table, LogColumns columns, const ImportOptions& options,
                       const RowObserver& observe = {});

}  // namespace wattline::formats
