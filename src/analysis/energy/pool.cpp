#include "analysis/energy/pool.hpp"

#include <algorithm>
#include <limits>

namespace wattline {

Pool::Pool(const std::vector<const EnergyCurve*>& curves) : watts_(curves.size()) {
  for (const EnergyCurve* curve : curves) {
    cursors_.push_back({curve->knots().data(), curve->knots().data() + curve->knots().size()});
  }
  settled_.fill(watts_);
}

void Pool::pass_knots_before(Nanos time) {
  while (next_knot_ < time) {
    pass(next_knot_);
    for (const Taker taker : {stream_taker, thread_taker, no_taker}) {
      if (seconds_each_[taker] == 0) continue;
      for_each_share(taker, [&](std::size_t leaf, double joules) { settled_[taker][leaf] = joules; });
      seconds_each_[taker] = 0;
    }
    next_knot_ = std::numeric_limits<Nanos>::max();
    for (std::size_t leaf = 0; leaf < cursors_.size(); ++leaf) {
      auto& [next, end] = cursors_[leaf];
      while (next != end && next->time <= now_) {
        const Knot& from = *next++;
        watts_[leaf] = next == end ? 0 : (next->joules - from.joules) / to_seconds(next->time - from.time);
      }
      if (next != end) next_knot_ = std::min(next_knot_, next->time);
    }
  }
}

}  // namespace wattline
