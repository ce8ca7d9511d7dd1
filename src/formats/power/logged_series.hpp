#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "formats/power/packed_column.hpp"
#include "model/channel.hpp"

namespace wattline::formats {

/// The rows that a log has for one device, in the file's order.
class LoggedSeries {
 public:
  explicit LoggedSeries(std::size_t columns) : columns_(columns) {}

  /// Starts a row. One value or failure for each column must follow.
  void add_row(Nanos time, std::size_t line);
  void add_value(std::size_t column, double value) { columns_[column].values.push_back(value); }
  void add_hundredths(std::size_t column, std::int64_t hundredths) {
    columns_[column].values.push_ticks(hundredths);
  }
  void add_failure(std::size_t column, std::string_view reason);

  std::size_t rows() const { return times_.size(); }
  const PackedTimes& times() const { return times_; }
  void replace_times(PackedTimes times) { times_ = std::move(times); }
  /// NaN where the read failed.
  const PackedValues& values(std::size_t column) const { return columns_[column].values; }
  std::size_t readings(std::size_t column) const { return values(column).size() - columns_[column].failures; }
  /// Empty if no read failed.
  std::string_view first_failure(std::size_t column) const;

  /// The lines at which time first went back, and first stood still; zero for none.
  std::size_t line_of_step_back() const { return line_of_step_back_; }
  std::size_t line_of_tie() const { return line_of_tie_; }
  /// The median of the steps by which time advances, from a sample if they are many; zero if it never does.
  Nanos usual_step() const;

  /// Rows of equal time keep their order.
  void sort_by_time();
  /// Deals the rows out in turn.
  std::vector<LoggedSeries> dealt(std::size_t count) const;
  /// Moves a column into a channel's readings and failures. With `merged_span`, a gauge keeps readings only
  /// that far apart, with the same energy and the same longer gaps.
  void move_into(Channel& channel, std::size_t column, std::optional<Nanos> merged_span);

 private:
  struct Values {
    PackedValues values;
    std::size_t failures = 0;
    std::map<std::size_t, std::string> reasons;  ///< By the row from which failures have this reason.

    const std::string& reason_at(std::size_t row) const;
  };

  void copy_value(std::size_t column, double value, const LoggedSeries& from, std::size_t row);

  PackedTimes times_;
  std::vector<Values> columns_;
  Nanos last_time_ = 0;
  std::size_t line_of_step_back_ = 0;
  std::size_t line_of_tie_ = 0;
};

}  // namespace wattline::formats
