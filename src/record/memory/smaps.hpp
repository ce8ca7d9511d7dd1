#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "model/memory.hpp"

namespace wattline {

/// One entry of /proc/PID/smaps.
struct MappedRange {
  std::string file_id;  ///< Device and inode.
  std::string name;
  std::int64_t offset = 0;
  bool is_shared = false;
  bool is_accessible = false;
  bool is_probe_table = false;
  Mapped size;
};

std::vector<MappedRange> parse_smaps(std::string_view text);

/// The ids of the shared files among the ranges.
std::set<std::string> shared_files_in(const std::vector<MappedRange>& ranges);

/// A shared file is MPI's if it is in `mpi_files`, or is named as MPI libraries and their transports name
/// theirs.
Mappings sort_mappings(const std::vector<MappedRange>& ranges, const std::set<std::string>& mpi_files);

}  // namespace wattline
