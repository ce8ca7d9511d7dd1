#pragma once

#include <algorithm>

#include "app/report.hpp"
#include "base/error.hpp"

namespace wattline {

/// Turns the edges that the user gave into a window on each node's own axis.
class Window {
 public:
  explicit Window(const ReportRequest& request) : request_(request) {}

  bool is_whole() const { return !request_.from && !request_.to; }

  /// Every node must be noted first, since times count from the earliest start among them.
  void note(const Recording& recording) {
    if (const auto start = start_of(recording)) {
      const Nanos shared = *start + recording.unix_offset.value_or(0);
      origin_ = std::min(origin_.value_or(shared), shared);
    }
  }

  Interval on(const Recording& recording) const {
    if (is_whole()) return all_time;
    if (!recording.timed || !origin_)
      throw bad("it has no timed readings to take a window of", "leave out --from and --to");
    const Interval window{place(request_.from, recording, all_time.start),
                          place(request_.to, recording, all_time.end)};
    if (window.end <= window.start)
      throw Error("--from is not before --to", "both count from the start, so swap them");
    return window;
  }

  void check(const Report& report) const {
    if (is_whole() || report.energy_j) return;
    throw bad("it has no energy readings between --from and --to",
              "give times since its start, such as --from 10s --to 2m");
  }

 private:
  Error bad(std::string_view cause, std::string_view remedy) const {
    return Error::in_file(request_.inputs.front().string(), cause, remedy);
  }

  Nanos place(const std::optional<WindowEdge>& edge, const Recording& recording, Nanos otherwise) const {
    if (!edge) return otherwise;
    const Nanos offset = recording.unix_offset.value_or(0);
    if (!edge->is_date) return std::min(*origin_ - offset + edge->time, all_time.end);
    // A table's bare seconds may be Unix time without saying so; if they are not, the window is empty.
    return std::clamp(edge->time - offset, all_time.start, all_time.end);
  }

  const ReportRequest& request_;
  std::optional<Nanos> origin_;
};

}  // namespace wattline
