#pragma once

#include <string>
#include <string_view>

namespace wattline {

enum class KernelCategory { compute, copy, communication };

/// A kernel's symbol as people know it: demangled, and without AMD's ".kd". Other text comes back as it is.
std::string kernel_name_of(std::string_view symbol);

/// Copies are known by the names that wattline and other tracers give them, such as "[CUDA memcpy HtoD]".
KernelCategory category_of_kernel(std::string_view name);

std::string_view name_of(KernelCategory category);

}  // namespace wattline
