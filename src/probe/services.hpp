// What libwattline.so does for the other probes. They all write through it, so that a thread has one ring and
// its regions, ranges and MPI calls nest. Every function keeps errno, and a name need only live for the call.
#pragma once

#include <cstdint>

#include "wire/record.hpp"

namespace wattline::probe {

struct DeviceSpan {
  const char* name;    ///< A kernel's symbol, which the recorder demangles.
  const char* device;  ///< See `wire::NameKind::device`.
  std::uint32_t stream;
  std::uint32_t launch;  ///< The id that `note_launch` was given; zero for none.
  std::int64_t start;    ///< CLOCK_MONOTONIC in nanoseconds.
  std::int64_t end;
};

/// A file in the ring folder, mapped. The recorder can tell when no process has it mapped any more.
struct SharedFile {
  void* memory;  ///< Null on failure.
  std::uint64_t number;
  const char* folder;
};

/// Functions are only ever appended. Each does nothing for a kind that is not traced.
struct Services {
  /// For kernels, false until shortly before the window that is traced.
  bool (*wanted)(wire::NameKind kind);

  /// MPI calls that come in a flood are summed: see `wire::CallMerger`.
  void (*begin)(wire::NameKind kind, const char* name);
  void (*end)(wire::NameKind kind, const char* name);

  /// Regions that end without a name. Each domain nests by itself: use the address of something of your own.
  /// Both give the region's level in its domain, from zero, or -1.
  int (*push)(std::uint64_t domain, const char* name);
  int (*pop)(std::uint64_t domain);

  /// Regions that may overlap, and stop on another thread. Zero is the id of one that was not recorded.
  std::uint32_t (*start_range)(const char* name);
  void (*stop_range)(std::uint32_t id);

  /// Call it on the launching thread, before the work is queued. Ids are unique in the process and not zero.
  void (*note_launch)(std::uint32_t id);
  /// It may wait briefly for room, so call it from a thread of the tracer's, or at exit.
  void (*add_span)(const DeviceSpan& span);

  void (*tell)(wire::Fact fact, std::uint64_t value);
  /// Puts a warning in the report, once however many processes give it.
  void (*warn)(const char* code, const char* message);

  /// Publishes a copy of `content` as PREFIXnumber.
  SharedFile (*share_file)(const char* prefix, const void* content, std::size_t bytes);
};

/// The type of `wattline_probe_services`. It gives null without a recorder, or if its table is smaller.
using ServicesLookup = const Services*(std::size_t table_bytes);

/// Loads libwattline.so at the first call. Null where the program is not being recorded.
const Services* services();

}  // namespace wattline::probe
