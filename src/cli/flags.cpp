#include "cli/flags.hpp"

#include "app/report.hpp"
#include "base/error.hpp"
#include "base/formatted.hpp"

namespace wattline {

Nanos positive_duration(std::string_view flag, std::string_view value) {
  const auto duration = parse_duration(value);
  if (!duration || *duration <= 0) {
    throw Error(formatted("{} '{}' is not a time above zero", flag, value),
                "write it like 10ms, 2.5s or 10m");
  }
  return *duration;
}

Nanos utc_offset_of(std::string_view value) {
  const auto offset = parse_utc_offset(value);
  if (!offset) throw Error(formatted("--utc-offset '{}' is not an offset", value), "write it like +01:00");
  return *offset;
}

std::filesystem::path existing_sysroot(const std::string& value) {
  std::error_code error;
  if (!std::filesystem::is_directory(value, error)) {
    throw Error(formatted("--sysroot '{}' is not a folder", value),
                "give the folder that holds the sys tree");
  }
  return std::filesystem::absolute(value);
}

}  // namespace wattline
