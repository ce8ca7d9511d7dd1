#pragma once

#include <sys/prctl.h>

#include <array>
#include <cstring>

#include "probe/services.hpp"

namespace wattline::probe {

/// PyTorch runs a backward pass on threads of its own, while the thread that asked for it waits in its range.
/// Call it before a thread's first launch.
inline void note_if_autograd_thread() {
  std::array<char, 17> name{};
  if (::prctl(PR_GET_NAME, name.data()) == 0 && std::strstr(name.data(), "pt_autograd_") == name.data())
    services()->tell(wire::Fact::serves_main_thread, 1);
}

}  // namespace wattline::probe
