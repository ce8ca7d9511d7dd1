#pragma once

#include <cstdint>
#include <map>
#include <utility>
#include <vector>

#include "analysis/energy/call_stack.hpp"

namespace wattline {

/// Remembers what was open on a thread when it launched device work, until that work runs.
class LaunchContexts {
 public:
  void note_launch(std::int64_t process, std::uint32_t launch_id, LaneIndex lane, CallStack& stack);
  /// Its context is zero for a launch that was not seen, or had nothing open.
  LaunchSite take(std::int64_t process, std::uint32_t launch_id);

  template <typename Use>
  void for_each_activity(ContextId context, Use use) const {
    for (; context != 0; context = links_[context].first) use(links_[context].second);
  }

 private:
  using Link = std::pair<ContextId, ActivityIndex>;  ///< A context is a smaller one and one activity more.

  std::vector<Link> links_{1};
  std::map<Link, ContextId> ids_;
  std::map<std::pair<std::int64_t, std::uint32_t>, LaunchSite> waiting_;
};

}  // namespace wattline
