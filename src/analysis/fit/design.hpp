#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "analysis/fit/observations.hpp"
#include "model/calibration.hpp"

namespace wattline {

/// `height` lanes were in an activity from `start` to `end`, in the observations' seconds.
struct Pulse {
  double start = 0;
  double end = 0;
  double height = 0;
};

using Signal = std::vector<Pulse>;

struct Entry {
  std::uint32_t column = 0;
  float value = 0;
};

/// A sparse matrix: how much of each reading was owed to each power.
///
/// Column 0 is the power with nothing open, and column i + 1 the power while signal i runs alone. A row adds
/// up to one. Concurrent activities add their excess over idle, which makes column 0 negative.
class Design {
 public:
  Design(std::span<const Observation> rows, std::span<const Signal> signals, const SensorResponse& response);

  std::size_t rows() const { return starts_.size() - 1; }
  std::size_t columns() const { return columns_; }
  /// In rising order of column.
  std::span<const Entry> row(std::size_t index) const {
    return std::span(entries_).subspan(starts_[index], starts_[index + 1] - starts_[index]);
  }

  /// The readings that these powers would give.
  std::vector<double> times(std::span<const double> powers) const;
  void scale_rows(std::span<const double> factors);
  /// Adds a column with a value for every row.
  void append_column(std::span<const double> values);

 private:
  std::vector<Entry> entries_;
  std::vector<std::size_t> starts_;
  std::size_t columns_;
};

/// How long after an instant a single reading can still feel it.
double memory_of(const SensorResponse& response);

}  // namespace wattline
