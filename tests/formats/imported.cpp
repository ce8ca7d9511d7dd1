#include "imported.hpp"

#include <gtest/gtest.h>

#include <cmath>

#include "base/error.hpp"
#include "support/process.hpp"

namespace wattline::test {

Recording imported(std::string_view content, const ImportOptions& options) {
  const Scratch scratch;
  return import_recordings(scratch.write("log", content), options).at(0);
}

std::string error_of(const std::function<void()>& action) {
  try {
    action();
  } catch (const Error& error) {
    return error.what();
  }
  return "";
}

std::string refusal(std::string_view content, const ImportOptions& options) {
  return error_of([&] { imported(content, options); });
}

double joules(const Channel& channel) {
  double sum = 0;
  for (std::size_t index = 1; index < channel.readings.size(); ++index) {
    const Reading from = channel.readings[index - 1];
    const Reading to = channel.readings[index];
    EXPECT_LT(from.time, to.time);
    sum += channel.quantity == Quantity::energy ? to.raw - from.raw
                                                : (from.raw + to.raw) / 2 * to_seconds(to.time - from.time);
  }
  return sum * channel.scale;
}

double joules(std::string_view content, const ImportOptions& options) {
  return joules(imported(content, options).inventory.channels.at(0));
}

std::vector<std::string> warning_codes(const Recording& recording) {
  std::vector<std::string> codes;
  codes.reserve(recording.warnings.size());
  for (const auto& warning : recording.warnings) codes.push_back(warning.code);
  return codes;
}

std::vector<std::string> meter_outline(const Recording& recording) {
  std::vector<std::string> outline;
  outline.reserve(recording.inventory.meters.size());
  for (const auto& meter : recording.inventory.meters) {
    outline.push_back(meter.id + (meter.parent.empty() ? "" : "<" + meter.parent) +
                      (meter.exclusion.empty() ? "" : "!"));
  }
  return outline;
}

nlohmann::json report_of(std::vector<std::string> arguments) {
  arguments.insert(arguments.begin(), {"report", "--json"});
  const Outcome outcome = run_wattline(arguments);
  EXPECT_EQ(outcome.status, 0);
  EXPECT_EQ(outcome.err, "");
  return nlohmann::json::parse(outcome.out);
}

double region_figure(const nlohmann::json& report, std::string_view name, const char* key) {
  for (const auto& region : report.at("regions")) {
    if (region.at("name").get<std::string>() == name) return region.at(key).get<double>();
  }
  return NAN;
}

}  // namespace wattline::test
