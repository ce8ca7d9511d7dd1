#include "sensors/amd/gpu_metrics.hpp"

#include <algorithm>
#include <cstring>
#include <limits>

namespace wattline::amd {
namespace {

using Value = GpuMetrics::Value;

constexpr std::size_t header_size = 4;

/// Byte offsets in the kernel's gpu_metrics_v1_* structures. 0 is a field that the revision lacks.
struct Layout {
  int content_revision;
  std::size_t size, hotspot, memory_temperature, power, activities, energy, graphics_clock, memory_clock;
  std::size_t throttle_bits, residencies, voltages;
};

constexpr std::array<Layout, 6> layouts{{
    {3, 120, 6, 8, 22, 16, 24, 54, 58, 112, 0, 104},
    {4, 288, 4, 6, 10, 12, 24, 240, 280, 0, 0, 0},
    {5, 360, 4, 6, 10, 12, 88, 312, 352, 0, 0, 0},
    {6, 1664, 4, 6, 10, 12, 16, 264, 304, 0, 36, 0},
    {7, 2208, 4, 6, 10, 12, 24, 296, 336, 0, 44, 0},
    {8, 3872, 4, 6, 10, 12, 24, 296, 336, 0, 44, 0},
}};

template <typename Number>
Number load(std::string_view table, std::size_t offset) {
  Number number = 0;
  std::memcpy(&number, table.data() + offset, sizeof number);
  return number;
}

/// The driver fills the table with ones before it writes the fields that it has.
template <typename Number>
Value provided(std::string_view table, std::size_t offset) {
  if (offset == 0) return std::nullopt;
  const auto number = load<Number>(table, offset);
  return number == std::numeric_limits<Number>::max() ? Value() : Value(static_cast<std::int64_t>(number));
}

GpuMetrics parse_fixed(std::string_view table, const Layout& at) {
  GpuMetrics metrics{.energy = provided<std::uint64_t>(table, at.energy),
                     .power_w = provided<std::uint16_t>(table, at.power),
                     .hotspot_c = provided<std::uint16_t>(table, at.hotspot),
                     .memory_c = provided<std::uint16_t>(table, at.memory_temperature),
                     .graphics_percent = provided<std::uint16_t>(table, at.activities),
                     .memory_percent = provided<std::uint16_t>(table, at.activities + 2),
                     .graphics_mhz = provided<std::uint16_t>(table, at.graphics_clock),
                     .memory_mhz = provided<std::uint16_t>(table, at.memory_clock),
                     .throttle_bits = provided<std::uint64_t>(table, at.throttle_bits)};
  for (std::size_t cause = 0; at.residencies != 0 && cause < metrics.throttle_residencies.size(); ++cause) {
    metrics.throttle_residencies.at(cause) = provided<std::uint32_t>(table, at.residencies + 4 * cause);
  }
  for (std::size_t rail = 0; at.voltages != 0 && rail < 3; ++rail) {
    metrics.has_voltages |= provided<std::uint16_t>(table, at.voltages + 2 * rail) > 0;
  }
  return metrics;
}

Value* field_with_id(GpuMetrics& metrics, std::uint64_t id) {
  constexpr std::uint64_t first_residency = 10;
  const std::array<std::pair<std::uint64_t, Value*>, 8> fields{{{0, &metrics.hotspot_c},
                                                                {1, &metrics.memory_c},
                                                                {3, &metrics.power_w},
                                                                {4, &metrics.graphics_percent},
                                                                {5, &metrics.memory_percent},
                                                                {7, &metrics.energy},
                                                                {33, &metrics.graphics_mhz},
                                                                {37, &metrics.memory_mhz}}};
  for (const auto& [field_id, field] : fields) {
    if (field_id == id) return field;
  }
  const bool is_residency =
      id >= first_residency && id - first_residency < metrics.throttle_residencies.size();
  return is_residency ? &metrics.throttle_residencies.at(id - first_residency) : nullptr;
}

Value provided_of_width(std::string_view table, std::size_t offset, std::size_t width) {
  if (width == 1) return provided<std::uint8_t>(table, offset);
  if (width == 2) return provided<std::uint16_t>(table, offset);
  return width == 4 ? provided<std::uint32_t>(table, offset) : provided<std::uint64_t>(table, offset);
}

/// Revision 1.9 is packed: a count of entries, each a tag followed by the values that the tag describes.
std::optional<GpuMetrics> parse_tagged(std::string_view table) {
  std::size_t offset = header_size + sizeof(std::int32_t);
  if (table.size() < offset) return std::nullopt;
  const auto entries = load<std::int32_t>(table, header_size);
  if (entries <= 0) return std::nullopt;
  GpuMetrics metrics;
  for (std::int32_t entry = 0; entry < entries; ++entry) {
    if (table.size() - offset < sizeof(std::uint64_t)) return std::nullopt;
    const auto tag = load<std::uint64_t>(table, offset);
    offset += sizeof tag;
    const std::size_t count = tag & 0x3FFU;
    const std::uint64_t type = (tag >> 20U) & 0xFU;  // u8, s8, u16, s16, u32, s32, u64, s64
    const std::size_t width = std::size_t{1} << (type / 2);
    if (type > 7 || table.size() - offset < count * width) return std::nullopt;
    Value* field = field_with_id(metrics, (tag >> 10U) & 0x3FFU);
    if (field != nullptr && count > 0) *field = provided_of_width(table, offset, width);
    offset += count * width;
  }
  return metrics;
}

}  // namespace

std::optional<Revision> revision_of(std::string_view table) {
  if (table.size() < header_size) return std::nullopt;
  return Revision{load<std::uint8_t>(table, 2), load<std::uint8_t>(table, 3)};
}

std::optional<GpuMetrics> parse_gpu_metrics(std::string_view table) {
  const auto revision = revision_of(table);
  if (!revision || revision->format != 1) return std::nullopt;
  if (revision->content == 9) return parse_tagged(table);
  const auto* layout = std::ranges::find(layouts, revision->content, &Layout::content_revision);
  if (layout == layouts.end() || load<std::uint16_t>(table, 0) != layout->size ||
      table.size() < layout->size) {
    return std::nullopt;
  }
  return parse_fixed(table, *layout);
}

}  // namespace wattline::amd
