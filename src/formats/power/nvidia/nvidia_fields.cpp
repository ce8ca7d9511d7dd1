#include "formats/power/nvidia/nvidia_fields.hpp"

#include <algorithm>
#include <initializer_list>

#include "formats/power/device_column.hpp"
#include "formats/power/interleaving.hpp"
#include "formats/power/log_rows.hpp"
#include "formats/power/log_table.hpp"
#include "formats/text/characters.hpp"

namespace wattline::formats {
namespace {

/// The cell of the first of these columns; empty where it is absent or a placeholder such as "[N/A]".
std::string_view fact(const TableReader& table, std::size_t offset,
                      std::initializer_list<std::string_view> keys) {
  const auto column = table.header().find(keys);
  const auto cell = column ? table.cell(column_beside(table.header(), *column, offset)) : "";
  return is_placeholder(cell) ? "" : cell;
}

std::string_view index_cell(const TableReader& table, std::size_t offset) {
  for (const std::string_view key : {"gpu", "gpu_id", "gpu_index", "index", "card"}) {
    if (const auto column = find_label_column(table.layout(), key))
      return table.cell(column_beside(table.header(), *column, offset));
  }
  return "";
}

/// nvidia-smi writes "00000000:0A:00.0".
std::string sysfs_address(std::string_view bus_id) {
  if (bus_id.find(':') == 8 && bus_id.starts_with("0000")) bus_id.remove_prefix(4);
  return to_lower(bus_id);
}

bool has_any(std::string_view name, std::initializer_list<std::string_view> models) {
  return std::ranges::any_of(models, [&](std::string_view model) { return contains(name, model); });
}

}  // namespace

std::optional<PowerField> power_field(const Column& column) {
  std::string_view key = column.key;
  const bool whole_module = key.starts_with("module_");
  if (whole_module || key.starts_with("gpu_")) key.remove_prefix(key.find('_') + 1);
  if (key == "power_draw") return PowerField{PowerField::Averaging::by_model, whole_module};
  if (key == "power_draw_instant") return PowerField{PowerField::Averaging::instant, whole_module};
  if (key == "power_draw_average") return PowerField{PowerField::Averaging::average, whole_module};
  return std::nullopt;
}

bool has_nvidia_field(const Header& header) {
  return std::ranges::any_of(header.columns,
                             [](const Column& column) { return power_field(column).has_value(); });
}

std::optional<std::size_t> find_gpu_column(const TableLayout& layout) {
  std::optional<std::size_t> best;
  // A wrapper's own `gpu` column goes before `index`, which is 0 for each GPU that is queried in its own
  // container.
  for (const std::string_view key :
       {"uuid", "gpu_uuid", "pci_bus_id", "gpu_bus_id", "gpu", "gpu_id", "gpu_index", "index", "device",
        "pci_bus", "serial", "gpu_serial", "gpu_idx", "minor_number", "card", "device_id", "device_index",
        "bus_id"}) {
    const auto column = find_label_column(layout, key);
    if (!column) continue;
    const auto mostly = [&](auto test) {
      return std::ranges::count_if(
                 layout.sample,
                 [&](const auto& row) { return *column >= row.size() || test(row[*column]); }) *
                 2 >
             std::ssize(layout.sample);
    };
    const bool is_model_name = (key == "gpu" || key == "device" || key == "card") &&
                               layout.header.find({"index"}) &&
                               mostly([](std::string_view cell) { return !parse_double(cell); });
    if (mostly(is_placeholder) || is_model_name) continue;
    // Ids may be masked or copied, so a later column wins where it tells more GPUs apart and is no row
    // number.
    const std::size_t values = distinct_values(layout, *column);
    const bool numbers_rows = values > most_in_a_round * 4 && values * 2 > layout.sample.size();
    if (numbers_rows) continue;
    if (!best || (values > distinct_values(layout, *best) && values * 2 <= layout.sample.size()))
      best = column;
  }
  if (best && distinct_values(layout, *best) > 1) return best;
  const auto in_turn = find_column_of_turns(layout);
  return in_turn ? in_turn : best;
}

Device describe_gpu(TableReader& table, std::size_t offset) {
  Device gpu{.vendor = "NVIDIA",
             .name = std::string(fact(table, offset, {"name", "gpu_name"})),
             .uuid = std::string(fact(table, offset, {"uuid", "gpu_uuid"})),
             .pci_address = sysfs_address(fact(table, offset, {"pci_bus_id", "gpu_bus_id"}))};
  const auto index = parse_integer(index_cell(table, offset));
  if (index && *index >= 0 && *index < 1 << 16) gpu.index = static_cast<int>(*index);
  if (const auto driver = fact(table, offset, {"driver_version"}); !driver.empty())
    gpu.properties["driver"] = driver;
  const auto cap = table.header().find(
      {"enforced_power_limit", "gpu_power_current_limit", "power_limit", "gpu_power_requested_limit"});
  if (const auto number = cap ? table.number(column_beside(table.header(), *cap, offset)) : std::nullopt)
    gpu.properties["power_cap_w"] = number->digits;
  return gpu;
}

std::optional<bool> averages_power(std::string_view gpu_name) {
  // GA100 and older chips give a momentary value; the other Ampere chips and all later ones give the mean.
  const std::string name = to_lower(gpu_name) + " ";
  if (has_any(name, {"a100 ", "a100-", "a100x", "a800", "a30 ", "a30x", "v100", "p100", "tesla", "gtx",
                     "titan", "quadro", "geforce rtx 20", " t4 "})) {
    return false;
  }
  if (has_any(name, {"h100",  "h200",   "h800",   "h20 ",   "b100",  "b200",   "b300",  "gb10",
                     " l4 ",  " l40",   " l20 ",  " a2 ",   " a10 ", " a10g",  " a16 ", " a40 ",
                     "rtx a", "rtx 30", "rtx 40", "rtx 50", " ada ", "rtx pro"})) {
    return true;
  }
  return std::nullopt;
}

}  // namespace wattline::formats
