// Sizes are bytes in doubles: exact up to petabytes, and no sum of damaged figures can overflow.
#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace wattline {

struct MemorySample;

inline constexpr double mebibyte = 1 << 20;

inline double stored_bytes(std::int64_t stored) {
  return static_cast<double>(std::max<std::int64_t>(stored, 0));
}

/// Such as "12.3 MiB".
std::string bytes_text(double bytes);

inline bool starts_mpi(std::string_view call) {
  return call == "MPI_Init" || call == "MPI_Init_thread" || call == "MPI_Session_init";
}

struct Amount {
  double now = 0;
  double peak = 0;
};

using AmountsByName = std::map<std::string, Amount>;
using SizesByName = std::map<std::string, double>;

struct HeapUse {
  Amount mpi;
  Amount app;
  AmountsByName by_call;
  AmountsByName by_library;
  SizesByName mpi_heap_calls;
};

struct Footprint {
  double mapped = 0;
  double resident = 0;
};

/// How the heap compares with the anonymous resident memory of the same moment.
struct Reconciliation {
  double heap = 0;
  double heap_not_resident = 0;  ///< At least this much was allocated and never touched, or swapped out.
  double unexplained = 0;        ///< Resident and in no live block.
};

struct MappedUse {
  Footprint mpi_shared;
  Footprint app_shared;
  Footprint anonymous;
  Footprint stack;
  Footprint files;
  Footprint wattline;
  std::optional<Footprint> anonymous_from_init;
  std::optional<Reconciliation> reconciliation;

  double resident() const {
    return mpi_shared.resident + app_shared.resident + anonymous.resident + stack.resident + files.resident +
           wattline.resident;
  }
};

/// One rank's memory, or the mean of several.
struct MemoryUse {
  std::optional<HeapUse> heap;
  std::optional<MappedUse> mappings;
  std::optional<double> resident_peak;
  SizesByName shared_made;  ///< By MPI call, freed or not.
  AmountsByName variables;  ///< In the MPI library's own units.

  /// MPI's live heap and mapped shared memory.
  std::optional<double> mpi_bytes() const {
    return heap && mappings ? std::optional(heap->mpi.now + mappings->mpi_shared.mapped) : std::nullopt;
  }
};

/// The latest that the samples know of each part. There must be at least one.
MemoryUse last_use(std::span<const MemorySample> samples);

/// Each part's mean over the ranks that know it.
MemoryUse mean_use(std::span<const MemoryUse* const> ranks);

}  // namespace wattline
