#include "render/json_document.hpp"

namespace wattline {

Json properties_json(const Properties& properties) {
  Json object = Json::object();
  for (const auto& [key, value] : properties) {
    const bool has_unit =
        key.ends_with("_w") || key.ends_with("_j") || key.ends_with("_s") || key.ends_with("_bytes");
    const auto number = has_unit ? parse_double(value) : std::nullopt;
    object[valid_utf8(key)] = number ? Json(*number) : Json(valid_utf8(value));
  }
  return object;
}

std::string json_document(std::string_view schema, const Json& body, const Warnings& warnings) {
  Json document{{"schema", schema}};
  document.update(body);
  Json& list = document["warnings"] = Json::array();
  for (const Warning& warning : warnings) {
    list.push_back({{"code", warning.code}, {"message", valid_utf8(warning.message)}});
  }
  return document.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

}  // namespace wattline
