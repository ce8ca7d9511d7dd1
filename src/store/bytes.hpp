#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>

namespace wattline {

/// A payload that passed its checksum and still makes no sense.
class MalformedChunk : public std::runtime_error {
 public:
  MalformedChunk() : std::runtime_error("a chunk of the run is malformed") {}
};

/// Appends an unsigned LEB128 number.
inline void put_varint(std::string& bytes, std::uint64_t value) {
  for (; value >= 0x80; value >>= 7U) bytes.push_back(static_cast<char>(value | 0x80U));
  bytes.push_back(static_cast<char>(value));
}

/// Appends `value - previous`, zigzag-coded. It wraps, so that any two values have a difference.
inline void put_delta(std::string& bytes, std::int64_t value, std::int64_t previous) {
  const std::uint64_t delta = static_cast<std::uint64_t>(value) - static_cast<std::uint64_t>(previous);
  put_varint(bytes, (delta << 1U) ^ (0 - (delta >> 63U)));
}

inline void put_text(std::string& bytes, std::string_view text) {
  put_varint(bytes, text.size());
  bytes += text;
}

/// Reads what the functions above wrote. Throws `MalformedChunk` at the end of the bytes.
class ByteReader {
 public:
  explicit ByteReader(std::string_view bytes) : next_(bytes.data()), end_(bytes.data() + bytes.size()) {}

  bool at_end() const { return next_ == end_; }

  std::uint64_t varint() {
    std::uint64_t value = 0;
    for (unsigned shift = 0; shift < 64 && next_ != end_; shift += 7) {
      const auto byte = static_cast<unsigned char>(*next_++);
      value |= std::uint64_t{byte & 0x7FU} << shift;
      if (byte < 0x80) return value;
    }
    throw MalformedChunk();
  }

  std::int64_t delta(std::int64_t previous) {
    const std::uint64_t coded = varint();
    return static_cast<std::int64_t>(static_cast<std::uint64_t>(previous) +
                                     ((coded >> 1U) ^ (0 - (coded & 1U))));
  }

  std::string_view text() {
    const std::uint64_t size = varint();
    if (size > static_cast<std::uint64_t>(end_ - next_)) throw MalformedChunk();
    next_ += size;
    return {next_ - size, size};
  }

 private:
  const char* next_;
  const char* end_;
};

}  // namespace wattline
