#pragma once

#include <string>
#include <vector>

namespace wattline {

/// How a sensor's reading follows true power: through a first-order lag, a moving mean and a delay.
/// A counter has no window of its own, since each step is the integral since the step before.
struct SensorResponse {
  double window_s = 0;
  double lag_s = 0;
  double delay_s = 0;

  /// How far a reading trails the middle of what it saw.
  double centre_s() const { return delay_s + lag_s + window_s / 2; }
};

/// What `calibrate` found for one channel.
struct ChannelCalibration {
  std::string meter;
  std::string channel;
  std::string device_name;  ///< Empty where unknown.
  std::string device_uuid;
  bool is_counter = false;
  double update_period_s = 0;
  SensorResponse response;
  SensorResponse error;  ///< Half the width of each parameter's 95% interval.
  double residual_w = 0;
  double explained = 0;  ///< The fraction of the readings' variance.
};

using Calibration = std::vector<ChannelCalibration>;

}  // namespace wattline
