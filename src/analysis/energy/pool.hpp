#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "analysis/energy/curve.hpp"

namespace wattline {

/// Who takes a pool's energy: its busy streams, else its busy threads, else nobody.
enum Taker : std::uint8_t { stream_taker, thread_taker, no_taker };

/// Leaves that the same lanes compete for.
///
/// It keeps, for each leaf, the joules that one lane would have got had it been busy from the start. A span's
/// share is then a difference of two values, whatever the other lanes did meanwhile.
class Pool {
 public:
  /// The curves must outlive the pool.
  explicit Pool(const std::vector<const EnergyCurve*>& curves);

  std::size_t width() const { return watts_.size(); }

  /// Times must not fall.
  void advance_to(Nanos time) {
    if (time > next_knot_) pass_knots_before(time);
    pass(time);
  }

  /// A lane becomes busy (+1) or idle (-1).
  void change_competitors(Taker taker, int change) {
    competitors_[taker] += change;
    taker_ = competitors_[stream_taker] > 0 ? stream_taker
                                            : (competitors_[thread_taker] > 0 ? thread_taker : no_taker);
    seconds_each_per_nano_ = taker_ == no_taker ? 1e-9 : 1e-9 / competitors_[taker_];
  }

  /// Calls `use(leaf, joules)` with each leaf's running share for one lane of this kind.
  template <typename Use>
  void for_each_share(Taker taker, Use use) const {
    const double* settled = settled_[taker].data();
    const double* watts = watts_.data();
    const double seconds = seconds_each_[taker];
    for (std::size_t leaf = 0, end = width(); leaf < end; ++leaf)
      use(leaf, settled[leaf] + watts[leaf] * seconds);
  }

 private:
  struct Cursor {
    const Knot* next;
    const Knot* end;
  };

  void pass(Nanos time) {
    seconds_each_[taker_] += static_cast<double>(time - now_) * seconds_each_per_nano_;
    now_ = time;
  }
  void pass_knots_before(Nanos time);

  std::vector<Cursor> cursors_;
  std::vector<double> watts_;
  std::array<std::vector<double>, 3> settled_;  ///< Shares up to the last knot.
  std::array<double, 3> seconds_each_{};        ///< Shared time since the last knot.
  std::array<int, 2> competitors_{};
  Taker taker_ = no_taker;
  double seconds_each_per_nano_ = 1e-9;
  Nanos now_ = all_time.start;
  Nanos next_knot_ = all_time.start;
};

}  // namespace wattline
