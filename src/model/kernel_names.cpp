#include "model/kernel_names.hpp"

#include <cxxabi.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <memory>

namespace wattline {
namespace {

constexpr auto copy_prefixes = std::to_array<std::string_view>(
    {"[CUDA memcpy", "[CUDA memset", "[CUDA Unified Memory", "[ROCm memcpy", "Memcpy ", "Memset ",
     "MEMORY_COPY_", "__amd_rocclr_copyBuffer", "__amd_rocclr_fillBuffer"});

constexpr auto communication_prefixes =
    std::to_array<std::string_view>({"nccl", "rccl", "mscclKernel", "mscclpp::"});

bool starts_with_any(std::string_view name, const auto& prefixes) {
  return std::ranges::any_of(prefixes, [&](std::string_view prefix) { return name.starts_with(prefix); });
}

}  // namespace

std::string kernel_name_of(std::string_view symbol) {
  if (symbol.ends_with(".kd")) symbol.remove_suffix(3);
  std::string name(symbol);
  // The demangler reads other text as a type, and would call a kernel named "f" "float".
  if (!symbol.starts_with("_Z")) return name;
  int status = 0;
  const std::unique_ptr<char, void (*)(void*)> demangled(
      abi::__cxa_demangle(name.c_str(), nullptr, nullptr, &status), std::free);
  return demangled ? demangled.get() : name;
}

KernelCategory category_of_kernel(std::string_view name) {
  if (starts_with_any(name, copy_prefixes)) return KernelCategory::copy;
  // A template's demangled name starts with its return type.
  if (name.starts_with("void ")) name.remove_prefix(5);
  return starts_with_any(name, communication_prefixes) ? KernelCategory::communication
                                                       : KernelCategory::compute;
}

std::string_view name_of(KernelCategory category) {
  constexpr std::array<std::string_view, 3> names{"compute", "copy", "communication"};
  return names.at(static_cast<std::size_t>(category));
}

}  // namespace wattline
