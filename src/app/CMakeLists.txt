wattline_component(app USES analysis formats record sensors store LINKS nlohmann_json::nlohmann_json)
