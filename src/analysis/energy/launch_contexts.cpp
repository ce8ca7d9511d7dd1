#include "analysis/energy/launch_contexts.hpp"

namespace wattline {

void LaunchContexts::note_launch(std::int64_t process, std::uint32_t launch_id, LaneIndex lane,
                                 CallStack& stack) {
  std::size_t level = stack.depth();
  while (level > 0 && stack[level - 1].context == 0) --level;
  if (stack.empty()) return;
  // A lane that was itself launched passes on what was open then.
  ContextId context = level > 0 ? stack[level - 1].context : stack[0].launched_from.context;
  for (; level < stack.depth(); ++level) {
    bool is_known = false;
    for_each_activity(stack[0].launched_from.context,
                      [&](ActivityIndex open) { is_known = is_known || open == stack[level].activity; });
    if (!stack[level].recursive && !is_known) {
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
