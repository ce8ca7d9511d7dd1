#pragma once

#include <optional>

#include "analysis/ledger/source_fit.hpp"

namespace wattline {

/// A source's power with nothing open: the median over long such stretches, else what the fit found for the
/// short ones. Unset where there are no regions to tell idle from busy, or no idle time.
std::optional<double> idle_level(const Source& source, const PoolActivity& pool,
                                 const std::optional<SourceFit>& fitted);

}  // namespace wattline
