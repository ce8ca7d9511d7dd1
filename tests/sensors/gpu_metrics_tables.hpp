#pragma once

#include <cstdint>
#include <string>

namespace wattline::test {

struct TableValues {
  std::uint64_t energy = 1'000'000;
  std::uint16_t watts = 300;
  std::uint32_t power_residency = 5;
};

/// A table of revision 1.3 to 1.9 as an Instinct card's driver writes it, with a hotspot of 61 C, memory at
/// 55 C, activities of 90% and 40%, and clocks of 2100 and 1300 MHz.
std::string gpu_metrics_table(int content_revision, const TableValues& values = {});

}  // namespace wattline::test
