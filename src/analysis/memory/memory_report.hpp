#pragma once

#include "analysis/memory/forecast.hpp"
#include "analysis/memory/job_memory.hpp"

namespace wattline {

struct MemoryReport {
  std::vector<JobMemory> jobs;
  Scaling scaling;
  Warnings warnings;
};

}  // namespace wattline
