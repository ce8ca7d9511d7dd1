// The records in a ring. The low four bits of a record's first word are its tag.
//
//   begin, end    tag | name number (22 bits) | ticks since the record before (38)
//   time_step     tag | ticks since the record before (60)
//   long_record   tag | type (12) | detail (16) | payload bytes (32), then the payload in whole words
//
// Readers skip a long record of an unknown type, which leaves room for device spans and launch ids.
#pragma once

#include <cstddef>
#include <cstdint>

namespace wattline::wire {

/// Zero is none of them, so wiped memory reads as damage.
enum class Tag : std::uint8_t { begin = 1, end = 2, time_step = 3, long_record = 15 };

enum class LongType : std::uint16_t {
  name = 1,  ///< Gives the ring's next name number, from zero, to the payload. The detail is a `NameKind`.
};

enum class NameKind : std::uint16_t { region = 0, kernel = 1, mpi = 2 };

inline constexpr std::uint32_t max_names = 1U << 22;
inline constexpr std::uint64_t max_event_step = (std::uint64_t{1} << 38) - 1;
inline constexpr std::size_t max_payload_bytes = 16384;

constexpr std::uint64_t event_word(Tag tag, std::uint64_t name, std::uint64_t step) {
  return static_cast<std::uint64_t>(tag) | name << 4 | step << 26;
}
constexpr std::uint64_t time_step_word(std::uint64_t step) {
  return static_cast<std::uint64_t>(Tag::time_step) | step << 4;
}
constexpr std::uint64_t long_record_word(LongType type, std::uint64_t detail, std::uint64_t bytes) {
  return static_cast<std::uint64_t>(Tag::long_record) | static_cast<std::uint64_t>(type) << 4 | detail << 16 |
         bytes << 32;
}

constexpr Tag tag_of(std::uint64_t word) {
  return static_cast<Tag>(word & 0xf);
}
constexpr std::uint32_t event_name_of(std::uint64_t word) {
  return static_cast<std::uint32_t>(word >> 4) & (max_names - 1);
}
constexpr std::uint64_t event_step_of(std::uint64_t word) {
  return word >> 26;
}
constexpr std::uint64_t time_step_of(std::uint64_t word) {
  return word >> 4;
}
constexpr LongType long_type_of(std::uint64_t word) {
  return static_cast<LongType>((word >> 4) & 0xfff);
}
constexpr std::uint16_t long_detail_of(std::uint64_t word) {
  return static_cast<std::uint16_t>(word >> 16);
}
constexpr std::size_t payload_bytes_of(std::uint64_t word) {
  return word >> 32;
}
constexpr std::size_t words_for(std::size_t bytes) {
  return (bytes + 7) / 8;
}

}  // namespace wattline::wire
