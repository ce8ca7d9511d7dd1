#include "store/reading_blocks.hpp"

#include <algorithm>

#include "store/bytes.hpp"

namespace wattline {

void ReadingBlockEncoder::add(Nanos time, std::int64_t raw) {
  // Well under the shortest gap, so that thinning never looks like one.
  constexpr Nanos longest_thinned = 500 * millisecond;
  if (last_time_) intervals_.push_back(time - *last_time_);
  last_time_ = time;
  const std::size_t count = kept_.size();
  if (count >= 2 && kept_[count - 1].second == raw && kept_[count - 2].second == raw &&
      time - kept_[count - 2].first <= longest_thinned) {
    kept_.back().first = time;
  } else {
    kept_.emplace_back(time, raw);
  }
}

void ReadingBlockEncoder::move_into(std::string& payload, ChannelIndex channel) {
  if (kept_.empty()) return;
  std::ranges::sort(intervals_);
  put_varint(payload, channel);
  put_varint(payload, intervals_.size());
  put_delta(payload, intervals_.empty() ? 0 : intervals_[intervals_.size() / 2], 0);
  put_varint(payload, kept_.size());
  std::pair<Nanos, std::int64_t> previous;
  for (const auto& reading : kept_) {
    put_delta(payload, reading.first, previous.first);
    put_delta(payload, reading.second, previous.second);
    previous = reading;
  }
  kept_.clear();
  intervals_.clear();
}

void ReadingBlockDecoder::decode(std::string_view payload, std::vector<Channel>& channels) {
  polling_.resize(channels.size());
  ByteReader bytes(payload);
  while (!bytes.at_end()) {
    const std::uint64_t channel = bytes.varint();
    if (channel >= channels.size()) throw MalformedChunk();
    const auto intervals = static_cast<std::uint32_t>(bytes.varint());
    const Nanos median_interval = checked_time(bytes.delta(0));
    if (intervals > 0) polling_[channel].push_back({median_interval, intervals});

    std::vector<Reading>& readings = channels[channel].readings;
    Nanos time = 0;
    std::int64_t raw = 0;
    for (std::uint64_t left = bytes.varint(); left > 0; --left) {
      time = checked_time(bytes.delta(time));
      raw = bytes.delta(raw);
      if (readings.empty() || time > readings.back().time)
        readings.push_back({time, static_cast<double>(raw)});
    }
  }
}

void ReadingBlockDecoder::finish(std::vector<Channel>& channels) {
  for (std::size_t channel = 0; channel < polling_.size(); ++channel) {
    std::vector<Polling>& blocks = polling_[channel];
    std::ranges::sort(blocks, {}, &Polling::median_interval);
    std::uint64_t total = 0;
    for (const Polling& block : blocks) total += block.intervals;
    std::uint64_t passed = 0;
    for (const Polling& block : blocks) {
      passed += block.intervals;
      if (2 * passed < total) continue;
      channels[channel].poll_interval = block.median_interval;
      break;
    }
  }
}

Nanos checked_time(Nanos time) {
  constexpr Nanos farthest = Nanos{1} << 61;
  if (time < -farthest || time > farthest) throw MalformedChunk();
  return time;
}

}  // namespace wattline
