#pragma once

#include "analysis/memory/job_memory.hpp"

namespace wattline {

struct MemoryReport {
  std::vector<JobMemory> jobs;
  Warnings warnings;
};

}  // namespace wattline
