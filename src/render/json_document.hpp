#pragma once

#include <nlohmann/json.hpp>

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/text.hpp"
#include "model/meter.hpp"
#include "model/warning.hpp"

namespace wattline {

using Json = nlohmann::ordered_json;

template <typename Value>
Json or_null(const std::optional<Value>& value) {
  return value ? Json(*value) : Json(nullptr);
}

template <typename Row, typename Convert>
Json array_of(const std::vector<Row>& rows, Convert convert) {
  Json array = Json::array();
  for (const Row& row : rows) array.push_back(convert(row));
  return array;
}

/// Users' text as a JSON string; null if it is empty.
inline Json text_or_null(std::string_view text) {
  return text.empty() ? Json(nullptr) : Json(valid_utf8(text));
}

/// An object of properties, with numbers for the keys that end in a unit.
Json properties_json(const Properties& properties);

Json device_json(const Device& device);

/// The text of one `--json` document: its schema, the fields of `body`, and its warnings.
std::string json_document(std::string_view schema, const Json& body, const Warnings& warnings);

}  // namespace wattline
