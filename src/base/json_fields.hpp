#pragma once

#include <concepts>
#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "base/text.hpp"

// Stores structures as JSON from one list of their fields, which serves both directions:
//
//   void list_fields(const auto& field, Is<Meter> auto& meter) { field("id", meter.id); ... }
//
// An enumeration is stored as `name_of(value)` and read by `read_name(text, value)`. An unset optional is
// left out, and a field that the JSON lacks keeps its default, so fields can be added without a new version.
namespace wattline {

template <typename Value, typename Wanted>
concept Is = std::same_as<std::remove_const_t<Value>, Wanted>;

template <typename Value>
nlohmann::json fields_to_json(const Value& value);
template <typename Value>
void fields_from_json(const nlohmann::json& json, Value& value);

struct FieldWriter {
  nlohmann::json& object;

  template <typename Value>
  void operator()(const char* key, const Value& value) const {
    object[key] = fields_to_json(value);
  }
  template <typename Value>
  void operator()(const char* key, const std::optional<Value>& value) const {
    if (value) (*this)(key, *value);
  }
};

struct FieldReader {
  const nlohmann::json& object;

  template <typename Value>
  void operator()(const char* key, Value& value) const {
    if (object.contains(key)) fields_from_json(object.at(key), value);
  }
  template <typename Value>
  void operator()(const char* key, std::optional<Value>& value) const {
    if (object.contains(key)) (*this)(key, value.emplace());
  }
};

template <typename Value>
nlohmann::json fields_to_json(const Value& value) {
  nlohmann::json json = nlohmann::json::object();
  if constexpr (std::is_same_v<Value, std::string>) {
    json = valid_utf8(value);
  } else if constexpr (std::is_enum_v<Value>) {
    json = name_of(value);
  } else if constexpr (std::is_arithmetic_v<Value>) {
    json = value;
  } else if constexpr (requires { typename Value::mapped_type; }) {
    for (const auto& [key, item] : value) json[valid_utf8(key)] = fields_to_json(item);
  } else if constexpr (requires { typename Value::value_type; }) {
    json = nlohmann::json::array();
    for (const auto& item : value) json.push_back(fields_to_json(item));
  } else {
    list_fields(FieldWriter{json}, value);
  }
  return json;
}

/// Throws `nlohmann::json::exception` where a field has the wrong type.
template <typename Value>
void fields_from_json(const nlohmann::json& json, Value& value) {
  if constexpr (std::is_enum_v<Value>) {
    read_name(json.get<std::string>(), value);
  } else if constexpr (std::is_arithmetic_v<Value> || std::is_same_v<Value, std::string>) {
    json.get_to(value);
  } else if constexpr (requires { typename Value::mapped_type; }) {
    for (const auto& [key, item] : json.get_ref<const nlohmann::json::object_t&>())
      fields_from_json(item, value[key]);
  } else if constexpr (requires { typename Value::value_type; }) {
    for (const auto& item : json.get_ref<const nlohmann::json::array_t&>())
      fields_from_json(item, value.emplace_back());
  } else {
    list_fields(FieldReader{json}, value);
  }
}

/// Unset where the text is not the JSON of a `Value`.
template <typename Value>
std::optional<Value> parse_fields(std::string_view text) {
  try {
    Value value;
    fields_from_json(nlohmann::json::parse(text), value);
    return value;
  } catch (const nlohmann::json::exception&) {
    return std::nullopt;
  }
}

}  // namespace wattline
