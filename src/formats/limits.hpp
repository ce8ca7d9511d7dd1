#pragma once

#include <cstddef>
#include <cstdint>

/// Bounds on foreign files, far above real use, so that a damaged one is refused quickly instead of filling
/// the memory. docs/inputs.md states them.
namespace wattline::formats::limits {

/// Bytes in a line of text, a row of a table or a string of JSON.
inline constexpr std::size_t longest_line = std::size_t{1} << 20U;
/// Levels of arrays and objects in JSON.
inline constexpr std::size_t deepest_nesting = 128;
/// Bytes in one outermost object of a power log in JSON.
inline constexpr std::size_t largest_log_object = std::size_t{64} << 20U;
/// Bytes that a compressed input may unpack to.
inline constexpr std::uint64_t most_unpacked_bytes = std::uint64_t{1} << 40U;
/// Beyond `freely_unpacked_bytes`, an input may be at most this many times its compressed size.
inline constexpr std::uint64_t highest_compression = 500;
inline constexpr std::uint64_t freely_unpacked_bytes = std::uint64_t{64} << 20U;
/// Different names of regions and kernels in one input.
inline constexpr std::size_t most_names = 1'000'000;
/// Different devices or meters in one log.
inline constexpr std::size_t most_devices = 10'000;
/// Lines above a table's header.
inline constexpr std::size_t most_title_lines = 1000;

}  // namespace wattline::formats::limits
