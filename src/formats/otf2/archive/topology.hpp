#pragma once

#include <map>
#include <optional>

#include "formats/otf2/archive/definitions.hpp"

namespace wattline::formats::otf2 {

/// A compute node's place in the system tree. It is undefined for an archive without one.
using NodeRef = OTF2_SystemTreeNodeRef;

/// Answers where things are: on which node, in which process, on which device.
class Topology {
 public:
  explicit Topology(const Definitions& definitions);

  OTF2_LocationGroupRef process_of(OTF2_LocationGroupRef group) const;
  std::optional<int> rank_of(OTF2_LocationGroupRef group) const;
  NodeRef node_of(OTF2_LocationGroupRef group) const;
  /// The compute node that is, or contains, this part of the tree.
  std::optional<NodeRef> node_around(OTF2_SystemTreeNodeRef part) const;
  /// The accelerator that a group is on, where the tree has one.
  const TreeNode* accelerator_of(OTF2_LocationGroupRef group) const;
  const TreeNode* tree_node(OTF2_SystemTreeNodeRef part) const;
  const Location* location(OTF2_LocationRef id) const;

 private:
  OTF2_SystemTreeNodeRef parent_of(OTF2_LocationGroupRef group) const;

  const Definitions& definitions_;
  std::map<OTF2_LocationRef, const Location*> locations_;
  std::map<OTF2_LocationGroupRef, int> ranks_;
  std::map<OTF2_LocationGroupRef, NodeRef> nodes_;
};

}  // namespace wattline::formats::otf2
