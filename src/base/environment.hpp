#pragma once

#include <functional>
#include <map>
#include <string>

namespace wattline {

/// Variables by name. Passed as a value, so that code which depends on them can be tested.
using Environment = std::map<std::string, std::string, std::less<>>;

Environment current_environment();

}  // namespace wattline
