#include "base/version.hpp"

namespace wattline {

std::string_view version() {
  return WATTLINE_VERSION;
}

}  // namespace wattline
