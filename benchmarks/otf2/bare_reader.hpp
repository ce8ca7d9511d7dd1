#pragma once

#include <cstdint>
#include <filesystem>

namespace wattline::benchmarks {

/// Counts the enter, leave and metric events of an archive in time order, as otf2-print reads them.
std::uint64_t count_in_time_order(const std::filesystem::path& anchor);
/// Counts them one location after another, which needs no merge.
std::uint64_t count_by_location(const std::filesystem::path& anchor);

}  // namespace wattline::benchmarks
