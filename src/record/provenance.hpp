#pragma once

#include <span>
#include <string>
#include <string_view>

#include "model/recording.hpp"
#include "record/options.hpp"
#include "record/run_target.hpp"

namespace wattline {

/// The only variables that a run stores or a probe reports. Exact names, since a pattern could catch a
/// secret.
std::span<const std::string_view> allowed_variables();

/// As NAME=VALUE, each ended by a null.
std::string pack_allowed_variables(const Environment& environment);
/// An empty entry ends the list.
Environment unpack_variables(std::string_view packed);

Provenance describe_recording(const RecordOptions& options, const std::string& step,
                              const Environment& environment);
/// The same, with the step's place in its job.
Provenance describe_recording(const RecordOptions& options, const RunTarget& target,
                              const Environment& environment);

}  // namespace wattline
