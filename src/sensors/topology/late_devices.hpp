#pragma once

#include <optional>
#include <vector>

#include "model/inventory.hpp"

namespace wattline {

/// What a further rank's view has added to a node's inventory.
struct Admission {
  Inventory added;  ///< Its meters also include those that changed.
  /// For each of the view's channels, its index on the node. Unset for one that the node reads already.
  std::vector<std::optional<ChannelIndex>> channels;
  std::vector<Device> devices;  ///< All that the rank can open, with the node's names for their meters.
};

/// Adds the GPUs that `view` has and `node` lacks. A rank numbers only the cards that it can open, so they
/// are matched by their ids, and a meter whose name is taken gets the next free one.
Admission admit_devices(const Inventory& view, Inventory& node);

}  // namespace wattline
