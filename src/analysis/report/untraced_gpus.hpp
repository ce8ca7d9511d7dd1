#pragma once

#include "model/recording.hpp"

namespace wattline {

/// Warns where `record` was to trace kernels and one of the job's GPUs was busy, but no probe connected and
/// no other warning says why.
Warnings untraced_gpu_warnings(const Recording& recording);

}  // namespace wattline
