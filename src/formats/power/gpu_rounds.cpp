#include "formats/power/gpu_rounds.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/formatted.hpp"
#include "base/text.hpp"
#include "formats/power/interleaving.hpp"
#include "formats/power/nvidia_fields.hpp"

namespace wattline::formats {

GpuRounds::GpuRounds(const TableReader& table, bool timed)
    : file_(table.file()), timed_(timed), temperature_(table.header().find({"temperature_gpu"})) {}

void GpuRounds::observe(TableReader& table) {
  if (first_rows_.size() < most_in_a_round) first_rows_.push_back(describe_gpu(table));
  if (temperature_ && temperatures_.size() < sample_rows) {
    temperatures_.push_back(parse_double(table.cell(*temperature_)).value_or(NAN));
  }
  rows_per_header_.resize(table.repeated_headers() + 1);
  ++rows_per_header_.back();
}

// A shell loop repeats the header before each round of GPUs.
std::optional<std::size_t> GpuRounds::rows_between_headers() const {
  const std::size_t rows = rows_per_header_.front();
  const bool regular = rows_per_header_.size() > 2 && rows_per_header_.back() <= rows &&
                       std::all_of(rows_per_header_.begin(), rows_per_header_.end() - 1,
                                   [&](std::size_t count) { return count == rows; });
  return regular && rows <= first_rows_.size() ? std::optional(rows) : std::nullopt;
}

bool GpuRounds::other_columns_differ() const {
  constexpr double temperature_noise_c = 1.5;
  const auto is_other_model = [&](const Device& gpu) {
    return !gpu.name.empty() && !first_rows_.front().name.empty() && gpu.name != first_rows_.front().name;
  };
  // Models that take turns each come up more than once.
  const auto others = std::ranges::count_if(first_rows_, is_other_model);
  return (others >= 2 && std::ssize(first_rows_) - others >= 2) ||
         find_value_cycle(temperatures_, temperature_noise_c);
}

std::size_t GpuRounds::count_gpus(const LoggedSeries& series) const {
  const auto bursts = timed_ ? find_bursts(series.times()) : std::nullopt;
  const bool values_differ = find_value_cycle(series.values(0), power_noise_w) || other_columns_differ();
  // Whole seconds that repeat may just be a coarse clock.
  const bool coarse = std::ranges::all_of(series.times(), [](Nanos time) { return time % second == 0; });
  const bool times_differ = bursts && bursts->distinct && !coarse;
  if (bursts && bursts->regular && (values_differ || times_differ)) return bursts->rows;
  const auto rows = rows_between_headers();
  if (rows && (!timed_ || *rows == 1)) return *rows;
  if (!values_differ && !times_differ) return 1;
  throw Error::in_file(file_, "several GPUs seem to take turns in its rows, and no column tells them apart",
                       "add index or uuid to --query-gpu, or add an index column to the file");
}

std::vector<Device> GpuRounds::separate(PowerLog& log) const {
  auto& devices = log.devices();
  const std::size_t count = count_gpus(devices.front().series);
  if (count == 1) return {first_rows_.front()};
  const LoggedSeries mixed = std::move(devices.front().series);
  devices.clear();
  for (std::size_t gpu = 0; gpu < count; ++gpu) {
    std::vector<std::size_t> rows;
    for (std::size_t row = gpu; row < mixed.rows(); row += count) rows.push_back(row);
    devices.push_back({"", mixed.select(rows)});
  }
  log.warnings().push_back(
      {"interleaved-gpus",
       formatted("{0}: the rows come in rounds of {1} with no column that names the GPU, and are "
                 "read as {1} GPUs, numbered in that order; add index to --query-gpu to be sure",
                 file_, count)});
  return {first_rows_.begin(), first_rows_.begin() + static_cast<std::ptrdiff_t>(count)};
}

}  // namespace wattline::formats
