#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "formats/otf2/archive/scan.hpp"
#include "formats/otf2/archive/topology.hpp"
#include "formats/otf2/metrics/metric_channel.hpp"
#include "model/warning.hpp"

namespace wattline::formats::otf2 {

/// Picks an archive's power and energy metrics, and sorts their series by the node that they describe.
class NodeMetrics {
 public:
  /// With a `column`, only metrics of that name or, failing those, with it in their name. Throws if there are
  /// none.
  NodeMetrics(const Definitions& definitions, const Topology& topology,
              const std::optional<std::string>& column);

  ScanPlan scan_plan() const;
  /// Of series with the same name and scope, as several ranks record them, the longest is kept.
  void add(const Location& recorder, MetricSeries series);

  std::vector<NodeRef> nodes() const;
  /// The node's metrics that have at least two readings.
  std::vector<MetricChannel> take(NodeRef node, Warnings& warnings);
  /// Warns of metrics that sound like energy but have no known unit.
  void warn_of_unread(Warnings& warnings) const;

 private:
  struct Scope {
    NodeRef node = 0;
    std::string part;  ///< Empty for the node as a whole.
    bool beyond_node = false;
  };
  struct Kept {
    OTF2_MetricMemberRef member = 0;
    std::vector<Reading> values;
    std::size_t copies = 0;
    bool beyond_node = false;
  };

  Scope scope_of(const Location& recorder, const Metric& metric) const;

  const Definitions& definitions_;
  const Topology& topology_;
  std::map<OTF2_MetricMemberRef, MetricMeaning> meanings_;
  std::vector<std::string> unread_;
  std::map<NodeRef, std::map<std::string, Kept>> kept_;
  bool several_nodes_ = false;
};

}  // namespace wattline::formats::otf2
