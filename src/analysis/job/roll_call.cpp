#include "analysis/job/roll_call.hpp"

#include "analysis/job/host_list.hpp"
#include "base/formatted.hpp"
#include "base/text.hpp"
#include "base/wording.hpp"

namespace wattline {
namespace {

std::string short_name(const std::string& host) {
  return host.substr(0, host.find('.'));
}

}  // namespace

void RollCall::note(NodeRow& node, bool has_ended) {
  Provenance& provenance = node.provenance;
  Step& step = steps_[provenance.step];
  for (const std::string_view key : {"job_nodes", "step_nodes"}) {
    auto list = provenance.properties.extract(std::string(key));
    if (!list) continue;
    step.listed_nodes = std::move(list.mapped());
    step.list_is_exact = key == "step_nodes";
  }
  step.ranks =
      std::max(step.ranks, parse_integer(property_of(provenance.properties, "step_ranks")).value_or(0));
  step.ranks_by_node[provenance.node] =
      parse_integer(property_of(provenance.properties, "node_ranks")).value_or(-1);
  step.names.insert(short_name(provenance.node));
  if (const auto name = provenance.environment.find("SLURMD_NODENAME");
      name != provenance.environment.end()) {
    // mpirun may hand its own node's name to all ranks, but then that node is in the step as a rule.
    step.names.insert(short_name(name->second));
  }
  if (!has_ended) step.without_end.insert(provenance.node);
}

void RollCall::note_unreadable(const std::string& step, const std::string& node) {
  steps_[step].unreadable.insert(node);
  steps_[step].names.insert(short_name(node));
}

std::vector<std::string> RollCall::Step::listed_and_absent() const {
  std::vector<std::string> nodes = expand_host_list(listed_nodes);
  // Slurm's names need not be the host names.
  if (nodes.size() <= ranks_by_node.size() + unreadable.size()) return {};
  std::erase_if(nodes, [&](const std::string& node) { return names.contains(short_name(node)); });
  return nodes;
}

std::int64_t RollCall::Step::absent_ranks() const {
  std::int64_t absent = ranks;
  for (const auto& [node, count] : ranks_by_node) {
    if (count < 0 || count > absent) return 0;
    absent -= count;
  }
  return unreadable.empty() ? absent : 0;
}

void RollCall::name_missing(const Step& step, StepRow& row, Warnings& warnings) {
  constexpr const char* remedy = "check that they did not fail, and that all nodes share the run's folder";
  const std::vector<std::string> absent = step.listed_and_absent();
  if (step.list_is_exact && !absent.empty()) {
    row.missing_nodes = absent;
    warnings.push_back(
        {"node-missing", formatted("step {} has no recording from {}, so the total lacks {}; {}", row.step,
                                   first_few(absent), counted_noun(absent.size(), "node"), remedy)});
  } else if (step.absent_ranks() > 0) {
    row.complete = false;
    row.missing_nodes = absent;
    const std::string where = absent.empty() ? "" : formatted(" (among {})", first_few(absent));
    warnings.push_back(
        {"node-missing",
         formatted("step {} has no recording from the nodes of {} of its {}{}, so "
                   "the total lacks them; {}",
                   row.step, step.absent_ranks(), counted_noun(step.ranks, "rank"), where, remedy)});
  }
  // Where no node has ended, the step is running or was killed as a whole.
  if (!step.without_end.empty() && step.without_end.size() < step.ranks_by_node.size()) {
    const std::vector<std::string> nodes(step.without_end.begin(), step.without_end.end());
    row.missing_nodes.insert(row.missing_nodes.end(), nodes.begin(), nodes.end());
    warnings.push_back(
        {"node-missing", formatted("step {} has ended on other nodes but not on {}, which died or is "
                                   "still running; its later energy is missing",
                                   row.step, first_few(nodes))});
  }
  row.missing_nodes.insert(row.missing_nodes.end(), step.unreadable.begin(), step.unreadable.end());
  if (!row.missing_nodes.empty()) row.complete = false;
}

void RollCall::name_missing(Report& report) const {
  for (StepRow& row : report.steps) {
    name_missing(steps_.at(row.step), row, report.warnings);
    report.complete = report.complete && row.complete;
  }
}

}  // namespace wattline
