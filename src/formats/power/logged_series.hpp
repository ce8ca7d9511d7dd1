#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "model/channel.hpp"

namespace wattline::formats {

/// The rows that a log has for one device, in the file's order.
class LoggedSeries {
 public:
  explicit LoggedSeries(std::size_t columns) : columns_(columns) {}

  /// Starts a row. One `add_value` or `add_failure` for each column must follow.
  void add_row(Nanos time, std::size_t line);
  void add_value(std::size_t column, double value);
  void add_failure(std::size_t column, std::string_view reason);

  std::size_t rows() const { return times_.size(); }
  std::vector<Nanos>& times() { return times_; }
  const std::vector<Nanos>& times() const { return times_; }
  /// NaN where the read failed.
  const std::vector<double>& values(std::size_t column) const { return columns_[column].values; }
  /// The line of a row at which time did not advance; zero for other rows.
  std::size_t line_of_stall(std::size_t row) const;

  /// A series of these rows, in this order.
  LoggedSeries select(const std::vector<std::size_t>& chosen) const;
  /// Moves a column into a channel's readings and failures.
  void move_into(Channel& channel, std::size_t column);

 private:
  struct Values {
    std::vector<double> values;
    std::map<std::size_t, std::string> reasons;  ///< By the row from which failures have this reason.

    const std::string& reason_at(std::size_t row) const;
  };

  std::vector<Nanos> times_;
  std::vector<Values> columns_;
  std::map<std::size_t, std::size_t> stall_lines_;
};

}  // namespace wattline::formats
