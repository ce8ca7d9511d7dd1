#pragma once

#include <cstddef>
#include <filesystem>
#include <memory>
#include <span>
#include <string_view>

#include "base/files.hpp"
#include "wire/folder.hpp"

namespace wattline {

struct Unmap {
  std::size_t bytes = 0;
  void operator()(void* memory) const;
};
using Mapping = std::unique_ptr<void, Unmap>;

/// All of a regular file, shared and writable. Null on failure.
Mapping map_file(int descriptor);

/// The private folder where probes put their rings, with its board. It is removed with this object.
class RingFolder {
 public:
  /// Throws `Error` if no place has room.
  RingFolder(wire::TickSource tick_source, std::span<const std::string_view> wanted_variables);
  RingFolder(const RingFolder&) = delete;
  RingFolder& operator=(const RingFolder&) = delete;
  ~RingFolder();

  const std::filesystem::path& path() const { return path_; }
  wire::Board& board() const { return *static_cast<wire::Board*>(board_.get()); }

 private:
  bool create_in(const std::filesystem::path& place);

  std::filesystem::path path_;
  UniqueFd lock_;  ///< Its flock tells other recorders that this one lives.
  Mapping board_;
};

/// Removes this user's ring folders whose recorder has died.
void sweep_ring_folders();

}  // namespace wattline
