#pragma once

#include <optional>
#include <string_view>

#include "formats/table/table_reader.hpp"
#include "model/channel.hpp"
#include "model/meter.hpp"

namespace wattline::formats {

/// One of nvidia-smi's fields that measure power.
struct PowerField {
  enum class Averaging { instant, average, by_model };

  Averaging averaging = Averaging::by_model;
  bool whole_module = false;
};

/// Nothing for other columns, such as limits.
std::optional<PowerField> power_field(const Column& column);

/// Whether the header has any field that only nvidia-smi names so.
bool has_nvidia_field(const Header& header);

/// The column that tells GPUs apart.
std::optional<std::size_t> find_gpu_column(const TableLayout& layout);

/// What the current row says of its GPU: index, UUID, bus id, name, driver and power cap.
Device describe_gpu(TableReader& table, std::size_t offset = 0);

/// Whether plain `power.draw` is a one-second mean on this model. Unset for a name that does not tell.
std::optional<bool> averages_power(std::string_view gpu_name);

}  // namespace wattline::formats
