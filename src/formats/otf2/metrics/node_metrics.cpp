#include "formats/otf2/metrics/node_metrics.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "base/error.hpp"
#include "base/formatted.hpp"
#include "formats/text/characters.hpp"

namespace wattline::formats::otf2 {
namespace {

Nanos span_of(const std::vector<Reading>& values) {
  return values.empty() ? -1 : values.back().time - values.front().time;
}

void keep_named(std::map<OTF2_MetricMemberRef, MetricMeaning>& meanings, const Definitions& definitions,
                const std::string& column) {
  const std::string wanted = to_lower(column);
  const auto name_of_entry = [&](const auto& entry) {
    return to_lower(definitions.members.at(entry.first).name);
  };
  std::set<std::string> candidates;
  for (const auto& entry : meanings) candidates.insert(excerpt(definitions.members.at(entry.first).name));
  const bool exact =
      std::ranges::any_of(meanings, [&](const auto& entry) { return name_of_entry(entry) == wanted; });
  std::erase_if(meanings, [&](const auto& entry) {
    return exact ? name_of_entry(entry) != wanted : !contains(name_of_entry(entry), wanted);
  });
  if (!meanings.empty()) return;
  throw Error::in_file(
      definitions.anchor.string(), "has no power or energy metric " + excerpt(column) + " with a known unit",
      candidates.empty()
          ? "leave out --column"
          : "choose with --column among " + join({candidates.begin(), candidates.end()}, ", "));
}

}  // namespace

NodeMetrics::NodeMetrics(const Definitions& definitions, const Topology& topology,
                         const std::optional<std::string>& column)
    : definitions_(definitions), topology_(topology) {
  for (const auto& [reference, member] : definitions.members) {
    if (const auto meaning = meaning_of(member)) {
      meanings_[reference] = *meaning;
    } else if (sounds_like_energy(member) && !column) {
      unread_.push_back(excerpt(member.name));
    }
  }
  if (column) keep_named(meanings_, definitions, *column);
  several_nodes_ = std::ranges::any_of(definitions.locations, [&](const Location& location) {
    return topology.node_of(location.group) != topology.node_of(definitions.locations.front().group);
  });
}

ScanPlan NodeMetrics::scan_plan() const {
  ScanPlan plan;
  // A value that stands for an interval cannot be left out.
  for (const auto& [member, meaning] : meanings_) plan.members[member] = meaning.timing == Timing::instant;
  return plan;
}

NodeMetrics::Scope NodeMetrics::scope_of(const Location& recorder, const Metric& metric) const {
  if (metric.scope_kind == OTF2_SCOPE_SYSTEM_TREE_NODE) {
    const auto part = static_cast<OTF2_SystemTreeNodeRef>(metric.scope);
    const NodeRef own = topology_.node_of(recorder.group);
    const TreeNode* described = topology_.tree_node(part);
    const auto node = described != nullptr && described->parent == own ? own : topology_.node_around(part);
    if (!node) return {own, "", several_nodes_ && part != own};
    if (*node == part || described == nullptr) return {*node};
    return {*node, formatted("{} {}", described->accelerator ? "gpu" : described->kind, described->name)};
  }
  auto group = recorder.group;
  if (metric.scope_kind == OTF2_SCOPE_LOCATION_GROUP)
    group = static_cast<OTF2_LocationGroupRef>(metric.scope);
  if (metric.scope_kind == OTF2_SCOPE_LOCATION && topology_.location(metric.scope) != nullptr) {
    group = topology_.location(metric.scope)->group;
  }
  const TreeNode* accelerator = topology_.accelerator_of(group);
  return {topology_.node_of(group), accelerator == nullptr ? "" : "gpu " + accelerator->name};
}

void NodeMetrics::add(const Location& recorder, MetricSeries series) {
  const Scope scope = scope_of(recorder, definitions_.metrics.at(series.metric));
  std::string name = definitions_.members.at(series.member).name;
  // A well-known name says by itself which part it measures.
  if (!scope.part.empty() && meanings_.at(series.member).family == Family::unknown)
    name += " (" + scope.part + ")";
  Kept& kept = kept_[scope.node][name];
  ++kept.copies;
  if (span_of(series.readings) > span_of(kept.values)) {
    kept = {series.member, std::move(series.readings), kept.copies, scope.beyond_node};
  }
}

std::vector<NodeRef> NodeMetrics::nodes() const {
  std::vector<NodeRef> nodes;
  nodes.reserve(kept_.size());
  for (const auto& [node, series] : kept_) nodes.push_back(node);
  return nodes;
}

std::vector<MetricChannel> NodeMetrics::take(NodeRef node, Warnings& warnings) {
  std::vector<MetricChannel> metrics;
  for (auto& [name, kept] : std::exchange(kept_[node], {})) {
    if (kept.values.empty()) continue;
    const MetricMeaning& meaning = meanings_.at(kept.member);
    Channel channel = channel_from(name, meaning, std::move(kept.values));
    if (channel.readings.size() < 2) {
      warnings.push_back(
          {"metric-not-counted", formatted("not counted: {} has fewer than two readings", excerpt(name))});
      continue;
    }
    if (kept.copies > 1 && meaning.family == Family::unknown) {
      warnings.push_back(
          {"repeated-metric", formatted("{} was recorded {} times on one node and counts once; if each "
                                        "copy is of another device, the total is too low",
                                        excerpt(name), kept.copies)});
    }
    metrics.push_back(
        {name, meaning, std::move(channel), kept.beyond_node ? "it covers more than one node" : ""});
  }
  return metrics;
}

void NodeMetrics::warn_of_unread(Warnings& warnings) const {
  if (unread_.empty()) return;
  warnings.push_back(
      {"unknown-unit", formatted("not read, for want of a known name or a declared unit: {}; have the "
                                 "metric plugin declare W or J",
                                 join(unread_, ", "))});
}

}  // namespace wattline::formats::otf2
