// What `record --memory` knows of one node. Sizes are in bytes, and times on the node's monotonic clock.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/time.hpp"

namespace wattline {

struct Level {
  std::int64_t now = 0;
  std::int64_t peak = 0;  ///< Since the process began.

  bool operator==(const Level&) const = default;
};

using LevelsByName = std::map<std::string, Level>;

/// Blocks count with the size that the allocator granted, for whoever allocated them.
struct Heap {
  Level mpi;
  Level app;
  LevelsByName by_call;     ///< MPI's. Names in brackets stand for what is no call.
  LevelsByName by_library;  ///< MPI's.
  std::map<std::string, std::uint64_t> mpi_heap_calls;
};

struct Mapped {
  std::int64_t mapped = 0;
  std::int64_t resident = 0;
  /// Each resident page over the number of processes that map it. Summed over a node, a page counts once.
  std::int64_t proportional = 0;
};

/// A stretch of a shared file or System V segment.
struct SharedSegment {
  std::string id;  ///< The same in every process of the node that maps that file.
  std::string name;
  std::int64_t offset = 0;
  bool is_mpi = false;
  Mapped size;
};

/// A process's mappings by kind. Their resident sizes add up to the process's.
struct Mappings {
  Mapped mpi_shared;
  Mapped app_shared;
  Mapped anonymous;  ///< The heap, the allocator's free space, threads' stacks and whatever else was mapped.
  Mapped stack;      ///< The first thread's.
  Mapped files;      ///< Code and data.
  Mapped wattline;   ///< The probes' rings, tables and code.
  /// What `anonymous` grew by during MPI_Init, which has MPI's heap in it.
  std::optional<Mapped> anonymous_from_init;
  std::vector<SharedSegment>
      segments;  ///< Left out of a sample where they have not changed in place or size.

  std::int64_t resident() const {
    return mpi_shared.resident + app_shared.resident + anonymous.resident + stack.resident + files.resident +
           wattline.resident;
  }
};

enum class MemoryMoment {
  running,
  entering_finalize,  ///< Exact. No sample follows it.
  gone,               ///< The process ended without MPI_Finalize. The heap is as it left it.
};

struct MemorySample {
  Nanos time = 0;
  MemoryMoment moment = MemoryMoment::running;
  std::optional<Heap> heap;          ///< Unset where the program's allocator is out of reach.
  std::optional<Mappings> mappings;  ///< Read less often than the heap.
  /// The whole process's, from /proc. Unset for a process that is gone, or in another PID namespace.
  std::optional<Level> resident;
  /// The shared memory that each call has made so far, freed or not. It tells which call `mpi_shared` grew
  /// in.
  std::map<std::string, std::int64_t> shared_made;
  std::string open_call;   ///< Empty outside MPI.
  LevelsByName variables;  ///< The MPI library's own performance variables, in their own units.
};

struct RankMemory {
  std::int64_t process = 0;
  std::optional<int> rank;  ///< Unset if MPI_Init never returned.
  std::optional<int> world_size;
  std::string group;  ///< The `MemoryLimit::group` that binds it.
  /// In order of time. A running sample is left out where little has changed since the one before.
  std::vector<MemorySample> samples;
};

/// The tightest control group around some ranks, or the whole node where none has a limit.
struct MemoryLimit {
  Nanos time = 0;
  std::string group;  ///< The group's path; empty for the node.
  std::int64_t limit = 0;
  std::int64_t usage = 0;  ///< A group's has its file cache in it. The node's is all but MemAvailable.
  std::optional<std::int64_t> peak_usage;
  std::optional<std::int64_t> oom_kills;  ///< Since the group was first read.
};

struct NodeMemory {
  std::vector<RankMemory> ranks;
  std::vector<MemoryLimit> limits;  ///< In order of time.
  std::optional<std::int64_t> physical_bytes;
};

}  // namespace wattline
