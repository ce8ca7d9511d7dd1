#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "model/channel.hpp"

namespace wattline {

/// Collects one channel's readings for the next chunk. Of a stretch of equal values it keeps the first and
/// the last, which bracket each change, and notes how often the sensor was really read.
class ReadingBlockEncoder {
 public:
  void add(Nanos time, std::int64_t raw);
  /// Appends a block, if there are readings, and starts afresh.
  void move_into(std::string& payload, ChannelIndex channel);

 private:
  std::vector<std::pair<Nanos, std::int64_t>> kept_;
  std::vector<Nanos> intervals_;
  std::optional<Nanos> last_time_;
};

/// Adds the readings of successive chunks to their channels.
class ReadingBlockDecoder {
 public:
  /// Throws `MalformedChunk`.
  void decode(std::string_view payload, std::vector<Channel>& channels);
  /// Sets each channel's `poll_interval` from all its blocks.
  void finish(std::vector<Channel>& channels);

 private:
  struct Polling {
    Nanos median_interval = 0;
    std::uint32_t intervals = 0;
  };
  std::vector<std::vector<Polling>> polling_;
};

/// A stored time, checked to lie where sums and differences of times cannot overflow.
Nanos checked_time(Nanos time);

}  // namespace wattline
