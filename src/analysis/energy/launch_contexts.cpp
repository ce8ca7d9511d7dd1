#include "analysis/energy/launch_contexts.hpp"

namespace wattline {

void LaunchContexts::note_launch(std::int64_t process, std::uint32_t launch_id, LaneIndex lane,
                                 CallStack& stack) {
  std::size_t level = stack.depth();
  while (level > 0 && stack[level - 1].context == 0) --level;
  ContextId context = level > 0 ? stack[level - 1].context : 0;
  for (; level < stack.depth(); ++level) {
    if (!stack[level].recursive) {
      const auto [entry, is_new] =
          ids_.try_emplace({context, stack[level].activity}, static_cast<ContextId>(links_.size()));
      if (is_new) links_.push_back(entry->first);
      context = entry->second;
    }
    stack[level].context = context;
  }
  if (context != 0) waiting_[{process, launch_id}] = {context, lane};
}

LaunchSite LaunchContexts::take(std::int64_t process, std::uint32_t launch_id) {
  const auto entry = waiting_.extract({process, launch_id});
  return entry ? entry.mapped() : LaunchSite{};
}

}  // namespace wattline
