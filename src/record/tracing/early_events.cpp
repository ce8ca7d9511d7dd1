#include "record/tracing/early_events.hpp"

#include <algorithm>
#include <utility>

namespace wattline {

void EarlyEvents::take(const RawEvent& event, StoppedRanges& stopped) {
  if (event.type == EventType::range_start) next_range_ = event.subject;
  if (event.type == EventType::begin) open_.push_back({event.subject, std::exchange(next_range_, 0)});
  const bool stops_range = event.type == EventType::range_stop;
  if (!stops_range && event.type != EventType::end && event.type != EventType::end_alone) return;

  const auto ended = std::find_if(open_.rbegin(), open_.rend(), [&](const Open& open) {
    return stops_range ? open.range == event.subject : open.range == 0 && open.activity == event.subject;
  });
  if (ended == open_.rend()) {
    if (stops_range) stopped.insert(event.subject);
    return;
  }
  const auto inner = open_.erase(std::prev(ended.base()));
  if (event.type != EventType::end) return;
  open_.erase(std::remove_if(inner, open_.end(), [](const Open& open) { return open.range == 0; }),
              open_.end());
}

void EarlyEvents::forget(StoppedRanges& stopped) {
  if (!stopped.empty()) std::erase_if(open_, [&](const Open& open) { return stopped.erase(open.range) > 0; });
}

std::vector<RawEvent> EarlyEvents::openings_at(std::int64_t ticks, StoppedRanges& stopped) {
  forget(stopped);
  // This stops nothing. It shows that the thread was there, which matters if it leads a rank.
  std::vector<RawEvent> events{{ticks, 0, EventType::range_stop}};
  for (const Open& open : open_) {
    if (open.range != 0) events.push_back({ticks, open.range, EventType::range_start});
    events.push_back({ticks, open.activity, EventType::begin});
  }
  if (next_range_ != 0) events.push_back({ticks, next_range_, EventType::range_start});
  // Their starters may have entered the window before these stops were read.
  for (const std::uint32_t range : stopped) events.push_back({ticks + 1, range, EventType::range_stop});
  return events;
}

}  // namespace wattline
