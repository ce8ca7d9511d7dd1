#include <algorithm>

#include "base/text.hpp"
#include "fuzz/targets.hpp"

namespace wattline::fuzz {
namespace {

/// Only such values as the command would let through.
void apply_flag(std::string_view flag, const std::string& value, ReportRequest& request) {
  ImportOptions& options = request.import;
  const auto duration = parse_duration(value);
  if (flag == "--interval" && duration > 0) options.interval = duration;
  if (flag == "--from" && duration) request.from = {*duration};
  if (flag == "--utc-offset") options.utc_offset = parse_utc_offset(value);
  if (flag == "--column") options.column = value;
  if (flag == "--header") options.log.header = value;
  if (flag == "--time-column") options.log.time_column = value;
  if (flag == "--method") request.method = value == "fit" ? Method::fit : Method::integrate;
  if (flag == "--trace-zero") options.trace_zeros.push_back(value);
  if (flag == "--trace-start") options.trace_starts.push_back(value);
  if (flag == "--trace-device") options.trace_devices.push_back(value);
}

}  // namespace

void run_files(std::string_view input) {
  constexpr std::size_t most_files = 4;
  ReportRequest request;
  bool is_regions = false;
  std::size_t files = 0;
  for (const std::string_view part : split(input, '\f')) {
    if (part == "--regions") {
      is_regions = true;
    } else if (const auto equals = part.find('=');
               part.starts_with("--") && equals != std::string_view::npos) {
      apply_flag(part.substr(0, equals), std::string(part.substr(equals + 1)), request);
    } else if (files < most_files) {
      const auto path = scratch().write("file" + std::to_string(files++), part);
      if (is_regions) request.regions = path;
      if (!is_regions) request.inputs.push_back(path);
      is_regions = false;
    }
  }
  report(request);
}

}  // namespace wattline::fuzz
