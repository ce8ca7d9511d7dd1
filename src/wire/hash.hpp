#pragma once

#include <cstdint>
#include <cstring>
#include <string_view>

namespace wattline::wire {

/// A quick hash that, unlike std::hash, needs no C++ runtime and is the same in every build.
inline std::uint64_t hash_of(std::string_view text) {
  const auto mix = [](std::uint64_t value) {
    value *= 0x9e3779b97f4a7c15;
    return value ^ (value >> 32);
  };
  std::uint64_t hash = mix(text.size());
  std::size_t done = 0;
  for (; done + 8 <= text.size(); done += 8) {
    std::uint64_t word = 0;
    std::memcpy(&word, text.data() + done, 8);
    hash = mix(hash ^ word);
  }
  std::uint64_t rest = 0;
  for (; done < text.size(); ++done) rest = rest << 8 | static_cast<unsigned char>(text[done]);
  return mix(mix(hash ^ rest));
}

}  // namespace wattline::wire
