wattline_component(store USES model LINKS external::zstd external::zlib nlohmann_json::nlohmann_json)
