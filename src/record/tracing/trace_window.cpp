#include "record/tracing/trace_window.hpp"

#include <algorithm>

namespace wattline {

TraceWindow::TraceWindow(const TraceOptions& options, wire::TickSource tick_source)
    : options_(options), tick_source_(tick_source) {}

void TraceWindow::note_program_start(Nanos time) {
  if (placed_) return;
  placed_ = true;
  if (options_.from) from_.time = time + *options_.from;
  if (options_.to && !until_.passed) until_.time = time + *options_.to;
}

void TraceWindow::close() {
  refresh();
  if (!until_.passed) until_ = {monotonic_now(), wire::read_ticks(tick_source_), true};
}

void TraceWindow::refresh() {
  for (Edge* edge : {&from_, &until_}) {
    if (!edge->time || edge->passed) continue;
    const Nanos now = monotonic_now();
    const std::uint64_t ticks = wire::read_ticks(tick_source_);
    const double ticks_per_ns = static_cast<double>(ticks - first_ticks_) /
                                static_cast<double>(std::max<Nanos>(1, now - first_time_));
    constexpr double farthest = 4e18;
    const double ahead = std::min(static_cast<double>(*edge->time - now) * ticks_per_ns, farthest);
    edge->ticks = ticks + static_cast<std::uint64_t>(static_cast<std::int64_t>(ahead));
    edge->passed = now >= *edge->time;
  }
}

}  // namespace wattline
