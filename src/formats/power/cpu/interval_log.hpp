#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "formats/import.hpp"

namespace wattline::formats {

/// RAPL's energy as perf and turbostat print it: not a sample at an instant, but the joules or mean watts of
/// each interval. Intervals are numbered from zero.
class IntervalLog {
 public:
  struct Series {
    MeterKind kind = MeterKind::package;
    std::string place;  ///< See `rapl_meter`.
    std::string name;
    Quantity quantity = Quantity::energy;
    std::vector<double> values;  ///< By interval; NaN for none.

    double sum() const;
  };

  explicit IntervalLog(std::string file) : file_(std::move(file)) {}

  /// Finds or starts a series. The reference lasts until the next call.
  Series& series(MeterKind kind, const std::string& place, std::string_view name, Quantity quantity);
  /// Adds to what the series has for that interval.
  void add(Series& series, std::size_t interval, double value);
  std::vector<Series>& all() { return series_; }

  /// Each interval runs from one of the strictly rising `edges` to the next; those before `first` are left
  /// out.
  Inventory inventory(const std::vector<Nanos>& edges, std::size_t first, const ImportOptions& options) const;

 private:
  std::string file_;
  std::vector<Series> series_;
  std::map<std::pair<MeterKind, std::string>, std::size_t> places_;
  std::size_t values_ = 0;
};

}  // namespace wattline::formats
