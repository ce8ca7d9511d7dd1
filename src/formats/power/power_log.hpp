#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "formats/import.hpp"
#include "formats/power/logged_series.hpp"
#include "formats/table/table_reader.hpp"
#include "formats/text/units.hpp"

namespace wattline::formats {

/// A column of power or energy.
struct ValueColumn {
  std::size_t position = 0;
  /// For cells that state none. Unset at first where the header gives none either.
  std::optional<Unit> unit;
};

/// Which columns of a table make it a power log.
struct LogColumns {
  std::optional<std::size_t> time;
  std::optional<std::size_t> device;
  std::vector<ValueColumn> values;
};

struct LoggedDevice {
  std::string label;  ///< Its cell in the device column.
  LoggedSeries series;
  std::optional<Nanos> poll_interval;
};

/// What every tabular power log has in common: rows of watts or joules, by device and time. A format says
/// which columns to read, and what meters they stand for.
class PowerLog {
 public:
  /// Called for each usable row with its place in `devices`, to read further columns.
  using RowObserver = std::function<void(std::size_t device)>;

  /// Reads all rows.
  PowerLog(TableReader& table, LogColumns columns, const ImportOptions& options,
           const RowObserver& observe = {});

  std::vector<LoggedDevice>& devices() { return devices_; }
  Inventory& inventory() { return recording_.inventory; }
  Warnings& warnings() { return recording_.warnings; }

  /// Gives every device strictly rising times. `told_apart` says that no series mixes devices.
  void settle_times(bool told_apart);
  /// Turns a value column of a device into a channel of `meter`.
  void add_channel(LoggedDevice& device, std::size_t column, const std::string& meter, std::string name,
                   SensorModel model = {});
  /// Throws if the channels yield no joules.
  Recording finish();

 private:
  void read_rows(const RowObserver& observe);
  std::size_t device_of_row();
  void read_value(std::size_t column, LoggedSeries& series);
  void check_single_host(std::size_t column);
  void refuse_without_joules() const;

  TableReader& table_;
  LogColumns columns_;
  ImportOptions options_;
  std::vector<LoggedDevice> devices_;
  std::size_t last_device_ = 0;
  Recording recording_;
  // Cells repeat their unit, and looking it up is slow.
  std::string last_unit_name_;
  std::optional<Unit> last_unit_;
};

/// The time column under any of its usual names.
std::optional<std::size_t> find_time_column(const Header& header);

}  // namespace wattline::formats
