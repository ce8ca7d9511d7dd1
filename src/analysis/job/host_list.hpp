#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace wattline {

/// The names in a Slurm node list such as "login,r[1-2]n[08-10,12]". Empty if it is malformed, or names more
/// nodes than any machine has.
std::vector<std::string> expand_host_list(std::string_view list);

}  // namespace wattline
