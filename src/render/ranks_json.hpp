#pragma once

#include "analysis/report/report.hpp"
#include "render/json_document.hpp"

namespace wattline {

Json rank_json(const RankRow& rank);

/// Null where no rank waited in MPI.
Json waiting_json(const Report& report);

}  // namespace wattline
