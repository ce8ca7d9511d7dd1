#pragma once

#include <vector>

#include "analysis/ledger/ledger.hpp"
#include "analysis/report/report.hpp"

namespace wattline {

/// Every meter of the node, each parent before its parts and its rest after them.
std::vector<MeterRow> meter_rows(const Recording& recording, const NodeMeters& node, const Ledger& ledger);

}  // namespace wattline
