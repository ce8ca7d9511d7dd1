#include "render/sensors_json.hpp"

#include "render/json_document.hpp"

namespace wattline {
namespace {

Json channel_json(const SurveyedChannel& channel) {
  return {{"name", channel.name},
          {"quantity", name_of(channel.quantity)},
          {"latest", or_null(channel.latest)},
          {"mean_power_w", or_null(channel.mean_power_w)},
          {"update_period_s", or_null(channel.update_period_s)},
          {"update_period_observed", channel.period_was_observed},
          {"window_s", or_null(channel.window_s)},
          {"read_cost_s", or_null(channel.read_cost_s)},
          {"readings", channel.readings},
          {"failed_reads", channel.failed_reads},
          {"failure", text_or_null(channel.failure)}};
}

Json meter_json(const SurveyedMeter& surveyed, const std::string& node) {
  const Meter& meter = surveyed.meter;
  return {{"id", meter.id},
          {"node", text_or_null(node)},
          {"kind", name_of(meter.kind)},
          {"parent", text_or_null(meter.parent)},
          {"counted", surveyed.counted},
          {"origin", name_of(meter.origin)},
          {"description", text_or_null(meter.description)},
          {"left_out_because", text_or_null(surveyed.left_out_because)},
          {"channel", text_or_null(surveyed.source.name)},
          {"mean_power_w", or_null(surveyed.source.mean_power_w)},
          {"update_period_s", or_null(surveyed.source.update_period_s)},
          {"read_cost_s", or_null(surveyed.source.read_cost_s)},
          {"properties", properties_json(meter.properties)},
          {"channels", array_of(surveyed.channels, channel_json)}};
}

Json absent_json(const AbsentSource& absent) {
  return {{"source", absent.source},
          {"reason", valid_utf8(absent.reason)},
          {"remedy", valid_utf8(absent.remedy)},
          {"leaves_energy_unmeasured", absent.leaves_energy_unmeasured}};
}

}  // namespace

std::string render_sensors_json(const SensorSurvey& survey) {
  const auto on_this_node = [&](const SurveyedMeter& meter) { return meter_json(meter, survey.node); };
  const Json body{{"node", text_or_null(survey.node)},
                  {"mean_power_w", or_null(survey.power_w)},
                  {"origin", survey.origin ? Json(name_of(*survey.origin)) : Json(nullptr)},
                  {"meters", array_of(survey.meters, on_this_node)},
                  {"devices", array_of(survey.devices, device_json)},
                  {"absent", array_of(survey.absent, absent_json)}};
  return json_document("wattline.sensors/1", body, survey.warnings);
}

}  // namespace wattline
