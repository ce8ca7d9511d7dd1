#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "formats/import.hpp"
#include "formats/power/logged_series.hpp"
#include "formats/text/dates.hpp"
#include "formats/text/units.hpp"

namespace wattline::formats {

/// A column or field of power or energy.
struct ValueColumn {
  std::size_t position = 0;
  std::string name;
  /// For cells that state none. Unset at first where the header gives none either.
  std::optional<Unit> unit;
  SensorModel model;
  /// Watts or joules outside these are the tool's way to say that it has no reading.
  double least = 0;
  double most = 1e30;

  bool is_counter() const { return unit && unit->quantity == Quantity::energy; }
  bool admits(double value) const { return value >= least && value <= most; }
};

struct LoggedDevice {
  std::string label;  ///< Its cell in the device column.
  LoggedSeries series;
  std::optional<Nanos> poll_interval;
};

/// What all logs of sampled watts or joules have in common: rows by device and time. A format fills them, and
/// says what meters they stand for.
class PowerLog {
 public:
  PowerLog(std::string file, std::vector<ValueColumn> columns, ImportOptions options);

  const std::string& file() const { return file_; }
  std::vector<ValueColumn>& columns() { return columns_; }
  std::vector<LoggedDevice>& devices() { return devices_; }
  Recording& recording() { return recording_; }
  Inventory& inventory() { return recording_.inventory; }
  Warnings& warnings() { return recording_.warnings; }

  /// Starts a row, and gives its device's place in `devices`. Either all rows have a time, or none.
  std::size_t add_row(std::string_view device, Nanos time, std::size_t line);
  std::size_t add_untimed_row(std::string_view device, std::size_t line);
  /// After the last row. Throws if there was none.
  void end_rows(const DateReader& dates);

  /// Takes the rows of the only device for those of `count` that take turns.
  void deal_rows(std::size_t count);
  /// Gives every device strictly rising times. `told_apart` says that no series mixes devices.
  void settle_times(bool told_apart);
  /// Turns a value column of a device into a channel of `meter`.
  void add_channel(LoggedDevice& device, std::size_t column, const std::string& meter, std::string name,
                   SensorModel model = {});
  /// Adds a GPU, its meter, and a channel for each column in which it has readings.
  void add_gpu(LoggedDevice& device, Device gpu, std::string_view tool, MeterKind kind = MeterKind::gpu);
  /// Throws if the channels yield no joules. `how_to_log` is the tool's way to log with times.
  Recording finish(std::string_view how_to_log);

 private:
  std::size_t place_of(std::string_view device, std::size_t line);
  std::optional<Nanos> prepare_merging(const LoggedDevice& device, std::size_t column,
                                       Channel& channel) const;
  void refuse_without_joules(std::string_view how_to_log) const;
  void warn_of_implausible_power();

  std::string file_;
  std::vector<ValueColumn> columns_;
  ImportOptions options_;
  std::vector<LoggedDevice> devices_;
  std::map<std::string, std::size_t, std::less<>> places_;
  std::size_t last_device_ = 0;
  std::size_t rows_ = 0;
  bool has_times_ = true;
  bool local_dates_ = false;
  Recording recording_;
};

/// The GPU that a label such as "3" or "card3" stands for, with the meter "gpu3".
Device numbered_gpu(const std::string& label, std::string vendor);

}  // namespace wattline::formats
