#include "formats/otf2/archive/topology.hpp"

namespace wattline::formats::otf2 {

Topology::Topology(const Definitions& definitions) : definitions_(definitions) {
  for (const auto& each : definitions.locations) locations_[each.id] = &each;
  for (int rank = 0; const auto id : definitions.rank_locations) {
    if (const Location* found = location(id)) ranks_[found->group] = rank;
    ++rank;
  }
  for (const auto& [id, group] : definitions.groups) {
    const auto parent = parent_of(process_of(id));
    const TreeNode* part = tree_node(parent);
    // In a tree that marks no nodes, a node is whatever holds the processes.
    nodes_[id] = node_around(parent).value_or(part != nullptr && part->accelerator ? part->parent : parent);
  }
}

OTF2_LocationGroupRef Topology::process_of(OTF2_LocationGroupRef group) const {
  const auto found = definitions_.groups.find(group);
  const bool is_context =
      found != definitions_.groups.end() && definitions_.groups.contains(found->second.creator);
  return is_context ? found->second.creator : group;
}

std::optional<int> Topology::rank_of(OTF2_LocationGroupRef group) const {
  const auto found = ranks_.find(process_of(group));
  return found == ranks_.end() ? std::nullopt : std::optional(found->second);
}

NodeRef Topology::node_of(OTF2_LocationGroupRef group) const {
  const auto found = nodes_.find(group);
  return found == nodes_.end() ? OTF2_UNDEFINED_SYSTEM_TREE_NODE : found->second;
}

std::optional<NodeRef> Topology::node_around(OTF2_SystemTreeNodeRef part) const {
  std::optional<NodeRef> node;
  // The count ends the climb in a tree that has a loop.
  for (std::size_t steps = 0; steps < definitions_.tree.size() && tree_node(part) != nullptr; ++steps) {
    const TreeNode& here = *tree_node(part);
    if (here.kind == "node") return part;
    if (here.shared_memory && !node) node = part;
    part = here.parent;
  }
  return node;
}

const TreeNode* Topology::accelerator_of(OTF2_LocationGroupRef group) const {
  const TreeNode* parent = tree_node(parent_of(group));
  return parent != nullptr && parent->accelerator ? parent : nullptr;
}

const TreeNode* Topology::tree_node(OTF2_SystemTreeNodeRef part) const {
  const auto found = definitions_.tree.find(part);
  return found == definitions_.tree.end() ? nullptr : &found->second;
}

const Location* Topology::location(OTF2_LocationRef id) const {
  const auto found = locations_.find(id);
  return found == locations_.end() ? nullptr : found->second;
}

OTF2_SystemTreeNodeRef Topology::parent_of(OTF2_LocationGroupRef group) const {
  const auto found = definitions_.groups.find(group);
  return found == definitions_.groups.end() ? OTF2_UNDEFINED_SYSTEM_TREE_NODE : found->second.parent;
}

}  // namespace wattline::formats::otf2
