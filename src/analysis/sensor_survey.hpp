#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/recording.hpp"

namespace wattline {

struct SurveyedChannel {
  std::string name;
  Quantity quantity = Quantity::other;
  std::size_t readings = 0;
  std::uint64_t failed_reads = 0;
  std::string failure;           ///< The reason for the last failed read.
  std::optional<double> latest;  ///< In the quantity's unit.
  std::optional<double> mean_power_w;
  std::optional<double> update_period_s;
  /// False where the value changed too seldom to tell, and the period is the known one or that of the reads.
  bool period_was_observed = false;
  std::optional<double> window_s;
  std::optional<double> read_cost_s;  ///< Of the read that brings it, together with others of its sensor.
};

struct SurveyedMeter {
  Meter meter;
  std::size_t depth = 0;
  bool counted = false;
  std::string left_out_because;
  std::vector<SurveyedChannel> channels;
  SurveyedChannel source;  ///< The channel that its joules would come from; without a name if there is none.
};

/// What a node can measure, and how well.
struct SensorSurvey {
  std::string node;
  std::vector<SurveyedMeter> meters;  ///< Each parent before its children.
  std::optional<double> power_w;      ///< Of the counted meters.
  std::optional<Origin> origin;
  std::vector<Device> devices;
  std::vector<AbsentSource> absent;
  Warnings warnings;
};

/// From a short recording, and the time that each read of each of its channels took.
SensorSurvey survey_sensors(const Recording& recording, const std::vector<std::vector<Nanos>>& read_costs);

}  // namespace wattline
