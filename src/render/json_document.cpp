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

Json device_json(const Device& device) {
  return {{"id", valid_utf8(device.id)},
          {"meter", text_or_null(device.meter)},
          {"vendor", text_or_null(device.vendor)},
          {"name", text_or_null(device.name)},
          {"uuid", text_or_null(device.uuid)},
          {"pci_address", text_or_null(device.pci_address)},
          {"index", or_null(device.index)},
          {"aliases", array_of(device.aliases, valid_utf8)},
          {"properties", properties_json(device.properties)}};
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
