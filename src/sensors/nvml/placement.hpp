#pragma once

#include <filesystem>
#include <optional>
#include <vector>

#include "model/inventory.hpp"
#include "sensors/nvml/gpu.hpp"

namespace wattline::nvml {

/// What a GPU's energy counter covers.
enum class CounterScope { gpu, module, unknown };

struct Card {
  Gpu gpu;
  Device device;
  bool heeds_scopes = false;
  bool reports_module = false;  ///< It gives the power of a module.

  bool on_module = false;
  std::optional<int> socket;  ///< Of its module, where that can be told.
  CounterScope counter = CounterScope::gpu;
};

/// Decides which cards sit on a module with a Grace CPU, and on which. `inventory` holds hwmon's meters.
void place_on_modules(std::vector<Card>& cards, const Inventory& inventory,
                      const std::filesystem::path& sysroot);

}  // namespace wattline::nvml
