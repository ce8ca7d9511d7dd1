// Finds CUPTI, which comes with a toolkit or a Python package and not with the driver.
#pragma once

#include <array>
#include <climits>

#include "probe/cupti/cupti_abi.hpp"

namespace wattline::cupti {

using Path = std::array<char, PATH_MAX>;

/// The real path of the first loaded library whose file name starts so; empty if there is none.
Path loaded_library(const char* name_start);

/// The program's own CUPTI if it has one, else the newest that the driver can serve. Null if none is found.
void* open_cupti();

/// Gives the name of a function that the library lacks, or null.
const char* bind(void* library, Api& api);

}  // namespace wattline::cupti
