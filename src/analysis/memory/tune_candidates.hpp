// The settings that `memory tune` tries.
#pragma once

#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "base/environment.hpp"
#include "model/warning.hpp"

namespace wattline {

struct Candidate {
  Environment settings;
  std::string gives_up;  ///< Empty where its user did not say.
};

/// Reads `NAME=VALUE ... # what it gives up`, with a shell's quotes and none of its expansions. A blank line
/// or a mere comment gives no settings. Throws `Error`.
Candidate parse_candidate(std::string_view line);

/// `NAME=VALUE ...`, as a shell takes it.
std::string settings_text(const Environment& settings);

/// Those that suit the libraries which allocated for MPI. One that would replace a variable of `environment`
/// is left out, with a warning.
std::vector<Candidate> known_candidates(const std::set<std::string>& libraries,
                                        const Environment& environment, Warnings& warnings);

bool is_open_mpi(const std::set<std::string>& libraries);

}  // namespace wattline
