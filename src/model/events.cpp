#include "model/events.hpp"

#include <algorithm>
#include <utility>

#include "model/enum_names.hpp"

namespace wattline {
namespace {

constexpr std::array<std::string_view, 4> kind_names{"region", "kernel", "mpi", "rank_work"};

class StoredEvents final : public EventSource {
 public:
  explicit StoredEvents(std::vector<Event> events) : events_(std::move(events)) {}

  void replay(const EventSink& sink) const override { sink(events_); }

 private:
  std::vector<Event> events_;
};

}  // namespace

std::shared_ptr<const EventSource> events_in_memory(std::vector<Event> events) {
  if (!std::ranges::is_sorted(events, {}, &Event::time)) std::ranges::stable_sort(events, {}, &Event::time);
  return std::make_shared<StoredEvents>(std::move(events));
}

std::string_view name_of(ActivityKind kind) {
  return kind_names.at(static_cast<std::size_t>(kind));
}

ActivityKind activity_kind_named(std::string_view name) {
  return enumerator_named(kind_names, name, ActivityKind::region);
}

}  // namespace wattline
