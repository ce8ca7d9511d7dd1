// Stores structures by their `list_fields` (see base/json_fields.hpp), without names and so far faster than
// as JSON. Only the release that wrote the bytes can read them.
#pragma once

#include <algorithm>
#include <bit>
#include <optional>
#include <string>
#include <type_traits>

#include "store/bytes.hpp"

namespace wattline {

class BinaryFieldWriter {
 public:
  explicit BinaryFieldWriter(std::string& bytes) : bytes_(bytes) {}

  void operator()(const char* /*key*/, const auto& value) const { put(value); }

  template <typename Value>
  void put(const Value& value) const {
    if constexpr (std::is_same_v<Value, std::string>) {
      put_text(bytes_, value);
    } else if constexpr (std::is_same_v<Value, double>) {
      put_varint(bytes_, std::bit_cast<std::uint64_t>(value));
    } else if constexpr (std::is_integral_v<Value> || std::is_enum_v<Value>) {
      put_delta(bytes_, static_cast<std::int64_t>(value), 0);
    } else if constexpr (requires { value.has_value(); }) {
      put(value.has_value());
      if (value) put(*value);
    } else if constexpr (requires { value.second; }) {
      put(value.first);
      put(value.second);
    } else if constexpr (requires { typename Value::value_type; }) {
      put_varint(bytes_, value.size());
      for (const auto& item : value) put(item);
    } else {
      list_fields(*this, value);
    }
  }

 private:
  std::string& bytes_;
};

/// Throws `MalformedChunk` where the bytes end too soon.
class BinaryFieldReader {
 public:
  explicit BinaryFieldReader(ByteReader& bytes) : bytes_(bytes) {}

  void operator()(const char* /*key*/, auto& value) const { take(value); }

  template <typename Value>
  void take(Value& value) const {
    if constexpr (std::is_same_v<Value, std::string>) {
      value = bytes_.text();
    } else if constexpr (std::is_same_v<Value, double>) {
      value = std::bit_cast<double>(bytes_.varint());
    } else if constexpr (std::is_integral_v<Value> || std::is_enum_v<Value>) {
      value = static_cast<Value>(bytes_.delta(0));
    } else if constexpr (requires { value.has_value(); }) {
      if (bytes_.delta(0) != 0) take(value.emplace());
    } else if constexpr (requires { typename Value::mapped_type; }) {
      for (std::uint64_t count = bytes_.varint(); count > 0; --count) {
        typename Value::key_type key{};
        take(key);
        take(value.try_emplace(value.end(), std::move(key))->second);
      }
    } else if constexpr (requires { typename Value::value_type; }) {
      constexpr std::uint64_t most_reserved = 1024;
      std::uint64_t count = bytes_.varint();
      value.reserve(std::min(count, most_reserved));
      for (; count > 0; --count) take(value.emplace_back());
    } else {
      list_fields(*this, value);
    }
  }

 private:
  ByteReader& bytes_;
};

template <typename Value>
std::string fields_to_bytes(const Value& value) {
  std::string bytes;
  BinaryFieldWriter(bytes).put(value);
  return bytes;
}

/// Unset where the bytes are not those of a `Value`.
template <typename Value>
std::optional<Value> fields_from_bytes(std::string_view text) {
  try {
    ByteReader bytes(text);
    std::optional<Value> value(std::in_place);
    BinaryFieldReader(bytes).take(*value);
    if (!bytes.at_end()) value.reset();
    return value;
  } catch (const MalformedChunk&) {
    return std::nullopt;
  }
}

}  // namespace wattline
