#pragma once

#include <string>

#include "base/formatted.hpp"
#include "model/meter.hpp"

namespace wattline {

/// The module on a Grace socket, which both hwmon and NVML observe.
inline Meter module_meter(int socket) {
  return {.id = formatted("module{}", socket),
          .kind = MeterKind::module,
          .description = "the whole module: Grace, GPU, their memories and regulator losses"};
}

inline std::string grace_meter_id(int socket) {
  return formatted("grace{}", socket);
}

}  // namespace wattline
