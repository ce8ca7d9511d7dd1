#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <unordered_map>
#include <vector>

#include "model/events.hpp"

namespace wattline {

/// A set of open activities, as numbered by `LaunchContexts`. Zero is the empty set.
using ContextId = std::uint32_t;

/// Where device work came from.
struct LaunchSite {
  ContextId context = 0;
  LaneIndex lane = 0;
};

struct Frame {
  Nanos start = 0;
  ActivityIndex activity = 0;
  LaunchSite launched_from;
  ContextId context = 0;    ///< This frame and those around it; zero until a launch needs it.
  std::uint32_t range = 0;  ///< The id of a range, which need not nest; else zero.
  bool recursive = false;
};

/// The open activities of one lane.
class CallStack {
 public:
  bool empty() const { return frames_.empty(); }
  std::size_t depth() const { return frames_.size(); }
  Frame& operator[](std::size_t level) { return frames_[level]; }
  const Frame& top() const { return frames_.back(); }

  bool is_open(ActivityIndex activity) const {
    for (std::size_t level = 0, end = std::min(depth(), scanned_depth); level < end; ++level) {
      if (frames_[level].activity == activity) return true;
    }
    return depth() > scanned_depth && deep_counts_.contains(activity);
  }

  template <typename Predicate>
  std::optional<std::size_t> innermost_level(Predicate matches) const {
    for (std::size_t level = depth(); level > 0; --level) {
      if (matches(frames_[level - 1])) return level - 1;
    }
    return std::nullopt;
  }

  void push(Nanos start, ActivityIndex activity, LaunchSite launched_from, std::uint32_t range) {
    const bool recursive = is_open(activity);
    if (depth() >= scanned_depth) ++deep_counts_[activity];
    frames_.push_back({start, activity, launched_from, 0, range, recursive});
  }

  Frame pop() {
    const Frame frame = top();
    frames_.pop_back();
    if (depth() >= scanned_depth && --deep_counts_[frame.activity] == 0) deep_counts_.erase(frame.activity);
    return frame;
  }

 private:
  // Scanning wins at usual depths; the table keeps a million forgotten ends from taking quadratic time.
  static constexpr std::size_t scanned_depth = 24;

  std::vector<Frame> frames_;
  std::unordered_map<ActivityIndex, std::size_t> deep_counts_;
};

}  // namespace wattline
