#pragma once

#include <filesystem>
#include <functional>
#include <nlohmann/json.hpp>
#include <string>
#include <string_view>
#include <vector>

#include "formats/import.hpp"

namespace wattline::test {

/// Imports a file with this content.
Recording imported(std::string_view content, const ImportOptions& options = {});
/// The message with which a file of this content is refused; empty if it is read.
std::string refusal(std::string_view content, const ImportOptions& options = {});
std::string error_of(const std::function<void()>& action);

/// The advance of a counter, or the trapezoid sum of a gauge.
double joules(const Channel& channel);
/// That of the first channel of a file with this content.
double joules(std::string_view content, const ImportOptions& options = {});

std::vector<std::string> warning_codes(const Recording& recording);
/// Each as "id", with "<parent" and "!" for an exclusion.
std::vector<std::string> meter_outline(const Recording& recording);

/// What `wattline report --json` prints for these arguments. Fails the test unless it succeeds quietly.
nlohmann::json report_of(std::vector<std::string> arguments);
/// A figure of the region of this name.
double region_figure(const nlohmann::json& report, std::string_view name, const char* key = "energy_j");

}  // namespace wattline::test
