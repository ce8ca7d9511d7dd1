#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "formats/power/power_log.hpp"
#include "formats/table/table_reader.hpp"

namespace wattline::formats {

/// Finds out how many GPUs take turns in an nvidia-smi log that has no column to tell them apart.
class GpuRounds {
 public:
  GpuRounds(const TableReader& table, bool timed);

  /// To be called for each row.
  void observe(TableReader& table);
  /// Splits the log's one series and describes the GPUs. Throws where there seem to be several that cannot be
  /// separated.
  std::vector<Device> separate(PowerLog& log, std::optional<std::size_t> stated_count) const;

 private:
  std::size_t count_gpus(const LoggedSeries& series) const;
  std::optional<std::size_t> rows_between_headers() const;
  bool other_columns_differ() const;

  std::string file_;
  bool timed_;
  bool stamp_lines_;
  std::size_t numbered_rows_;  ///< The length of the round that some column counts through; zero for none.
  std::optional<std::size_t> temperature_;
  std::vector<Device> first_rows_;
  std::vector<double> temperatures_;
  std::vector<std::size_t> rows_per_header_;
};

}  // namespace wattline::formats
