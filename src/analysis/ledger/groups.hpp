#pragma once

#include "analysis/ledger/ledger.hpp"

namespace wattline {

/// Unresolved activities whose sum is known: each set that always occurs together, and then all others as
/// one. It reads the ledger's joules and error bars.
std::vector<ActivityGroup> find_groups(const Ledger& ledger, const ErrorBars& error_bars);

}  // namespace wattline
