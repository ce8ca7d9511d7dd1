#include "analysis/job/node_clocks.hpp"

#include <algorithm>
#include <set>

namespace wattline {
namespace {

using Spans = std::map<std::string, Interval>;  // By node.

/// How far `span` lies beyond where one of the two would hold the other.
Nanos excess(Interval span, Interval reference) {
  const Nanos at_start = span.start - reference.start;
  const Nanos at_end = span.end - reference.end;
  return std::clamp<Nanos>(0, std::min(at_start, at_end), std::max(at_start, at_end));
}

Interval less(Interval span, Nanos error) {
  return {span.start - error, span.end - error};
}

/// The longest span of a node whose clock is settled, else the one with the median start.
Interval anchor_of(const Spans& spans, const ClockErrors& errors) {
  std::vector<Interval> settled;
  std::vector<Interval> all;
  for (const auto& [node, span] : spans) {
    all.push_back(span);
    if (const auto error = errors.find(node); error != errors.end())
      settled.push_back(less(span, error->second));
  }
  if (!settled.empty()) return std::ranges::max(settled, {}, &Interval::length);
  std::ranges::sort(all, {}, &Interval::start);
  return all[(all.size() - 1) / 2];
}

/// Gives the nodes that it has settled.
std::vector<std::string> settle(const Spans& spans, ClockErrors& errors) {
  Interval longest = anchor_of(spans, errors);
  const Interval anchor = longest;
  for (const auto& [node, span] : spans) {
    if (!errors.contains(node) && span.length() > longest.length())
      longest = less(span, excess(span, anchor));
  }
  std::vector<std::string> nodes;
  for (const auto& [node, span] : spans) {
    if (errors.emplace(node, excess(span, longest)).second) nodes.push_back(node);
  }
  return nodes;
}

}  // namespace

ClockErrors find_clock_errors(const std::vector<NodeSpan>& spans) {
  std::map<std::string, Spans> steps;
  std::map<std::string, std::vector<const Spans*>> steps_of_node;
  for (const NodeSpan& span : spans) {
    Spans& step = steps[span.step];
    const auto [known, is_new] = step.emplace(span.node, span.when);
    known->second = {std::min(known->second.start, span.when.start),
                     std::max(known->second.end, span.when.end)};
    if (is_new) steps_of_node[span.node].push_back(&step);
  }
  std::vector<const Spans*> waiting;
  waiting.reserve(steps.size());
  for (const auto& [name, step] : steps) waiting.push_back(&step);
  // The widest step comes first, and then those that share a node with what is settled.
  std::ranges::stable_sort(waiting, {}, [](const Spans* step) { return step->size(); });
  ClockErrors errors;
  std::set<const Spans*> done;
  while (!waiting.empty()) {
    const Spans* step = waiting.back();
    waiting.pop_back();
    if (!done.insert(step).second) continue;
    for (const std::string& node : settle(*step, errors))
      waiting.insert(waiting.end(), steps_of_node[node].begin(), steps_of_node[node].end());
  }
  return errors;
}

}  // namespace wattline
