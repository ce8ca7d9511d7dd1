#include "render/calibrate_json.hpp"

#include "render/json_document.hpp"

namespace wattline {
namespace {

Json figures_json(const CalibratedChannel& channel) {
  const ChannelCalibration& found = channel.found;
  const auto number_if = [](bool is_known, double value) { return is_known ? Json(value) : Json(nullptr); };
  const bool known = channel.response().has_value();
  const SensorResponse response = channel.response().value_or(SensorResponse{});
  return {{"kind", found.is_counter ? "counter" : "gauge"},
          {"verdict", name_of(channel.verdict)},
          {"update_period_s", or_null(channel.period_s())},
          {"update_period_basis", name_of(channel.period_basis)},
          {"poll_interval_s", or_null(channel.poll_interval_s)},
          {"window_s", number_if(known, response.window_s)},
          {"window_error_s", number_if(known && !found.is_counter, found.error.window_s)},
          {"delay_s", number_if(known, response.delay_s)},
          {"delay_error_s", number_if(known, found.error.delay_s)},
          {"lag_s", number_if(known, response.lag_s)},
          {"lag_error_s", number_if(known, found.error.lag_s)},
          {"residual_w", number_if(channel.was_fitted, found.residual_w)},
          {"explained", number_if(channel.was_fitted, found.explained)}};
}

Json channel_json(const CalibratedChannel& channel) {
  Json json{{"name", valid_utf8(channel.found.channel)}};
  json.update(figures_json(channel));
  return json;
}

Json meter_json(const CalibratedMeter& meter) {
  const ChannelCalibration& used = meter.channels.front().found;
  Json json{{"id", valid_utf8(used.meter)},
            {"node", text_or_null(meter.node)},
            {"device_name", text_or_null(used.device_name)},
            {"device_uuid", text_or_null(used.device_uuid)},
            {"channel", valid_utf8(used.channel)}};
  json.update(figures_json(meter.channels.front()));
  json["channels"] = array_of(meter.channels, channel_json);
  return json;
}

}  // namespace

std::string render_calibration_json(const CalibrationResult& result) {
  return json_document("wattline.calibrate/1", {{"meters", array_of(result.meters, meter_json)}},
                       result.all_warnings());
}

}  // namespace wattline
