#include "analysis/ledger/calibration_match.hpp"

#include <algorithm>
#include <cmath>

#include "analysis/energy/cadence.hpp"

namespace wattline {
namespace {

/// Zero for an entry that does not apply.
int likeness(const ChannelCalibration& entry, const ChannelCalibration& wanted, const Channel& channel) {
  constexpr double slow_average_s = 0.5;
  const bool other_model =
      !entry.device_name.empty() && !wanted.device_name.empty() && entry.device_name != wanted.device_name;
  // A log that is polled slowly hides the sensor's period, but none can show a much shorter one.
  const bool other_period = wanted.update_period_s < 0.7 * entry.update_period_s;
  const bool same_sort = (entry.response.window_s > slow_average_s) ==
                         (to_seconds(channel.model.window.value_or(0)) > slow_average_s);
  const bool same_name = entry.channel == wanted.channel;
  if (entry.is_counter != wanted.is_counter || other_model || other_period || !(same_name || same_sort))
    return 0;
  const bool same_device = !entry.device_uuid.empty() && entry.device_uuid == wanted.device_uuid;
  const bool same_model = !entry.device_name.empty() && entry.device_name == wanted.device_name;
  const bool same_meter = entry.meter == wanted.meter;
  if (!same_model && !same_name && !same_meter) return 0;
  return 1 + (same_name ? 4 : 0) + (same_device ? 2 : 0) + (same_meter ? 1 : 0);
}

}  // namespace

ChannelCalibration identify_channel(const Inventory& inventory, const Channel& channel) {
  ChannelCalibration identity{.meter = channel.meter,
                              .channel = channel.name,
                              .is_counter = channel.quantity == Quantity::energy,
                              .update_period_s = to_seconds(effective_update_period(channel).value_or(0))};
  const auto device = std::ranges::find(inventory.devices, channel.meter, &Device::meter);
  if (device != inventory.devices.end()) {
    identity.device_name = device->name;
    identity.device_uuid = device->uuid;
  }
  return identity;
}

const ChannelCalibration* matching_calibration(const Calibration& calibration, const Inventory& inventory,
                                               const Channel& channel) {
  if (calibration.empty()) return nullptr;
  const ChannelCalibration wanted = identify_channel(inventory, channel);
  const auto score = [&](const ChannelCalibration& entry) { return likeness(entry, wanted, channel); };
  const auto best = std::ranges::max_element(calibration, {}, score);
  return score(*best) > 0 ? &*best : nullptr;
}

}  // namespace wattline
