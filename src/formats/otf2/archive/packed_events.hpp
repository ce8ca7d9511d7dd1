#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "formats/otf2/archive/location_reader.hpp"

namespace wattline::formats::otf2 {

/// One batch of a location's events at about four bytes each, kept to spare a second read of the archive.
class PackedEvents {
 public:
  /// There must be at least one.
  explicit PackedEvents(std::span<const LocalEvent> events);

  std::size_t size_bytes() const { return sizeof(*this) + bytes_.size(); }
  void unpack(std::vector<LocalEvent>& events) const;

 private:
  Nanos start_;
  std::size_t count_;
  std::vector<std::uint8_t> bytes_;
};

}  // namespace wattline::formats::otf2
