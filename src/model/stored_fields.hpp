#pragma once

#include "base/json_fields.hpp"
#include "model/calibration.hpp"
#include "model/recording.hpp"

// The model's fields under their stored names. Run files hold these names, so none may change.
namespace wattline {

inline void read_name(std::string_view name, MeterKind& kind) {
  kind = meter_kind_named(name);
}
inline void read_name(std::string_view name, Quantity& quantity) {
  quantity = quantity_named(name);
}
inline void read_name(std::string_view name, ActivityKind& kind) {
  kind = activity_kind_named(name);
}
inline void read_name(std::string_view name, Origin& origin) {
  origin = name == name_of(Origin::measured) ? Origin::measured : Origin::modelled;
}

void list_fields(const auto& field, Is<Provenance> auto& provenance) {
  field("node", provenance.node);
  field("step", provenance.step);
  field("command", provenance.command);
  field("environment", provenance.environment);
  field("properties", provenance.properties);
}

void list_fields(const auto& field, Is<Device> auto& device) {
  field("id", device.id);
  field("meter", device.meter);
  field("vendor", device.vendor);
  field("name", device.name);
  field("uuid", device.uuid);
  field("pci_address", device.pci_address);
  field("index", device.index);
  field("aliases", device.aliases);
  field("properties", device.properties);
}

void list_fields(const auto& field, Is<Meter> auto& meter) {
  field("id", meter.id);
  field("kind", meter.kind);
  field("parent", meter.parent);
  field("origin", meter.origin);
  field("description", meter.description);
  field("exclusion", meter.exclusion);
  field("may_mirror", meter.may_mirror);
  field("properties", meter.properties);
}

void list_fields(const auto& field, Is<Channel> auto& channel) {
  field("meter", channel.meter);
  field("name", channel.name);
  field("quantity", channel.quantity);
  field("scale", channel.scale);
  field("wrap_range", channel.wrap_range);
  field("update_period_ns", channel.model.update_period);
  field("window_ns", channel.model.window);
}

void list_fields(const auto& field, Is<AbsentSource> auto& absent) {
  field("source", absent.source);
  field("reason", absent.reason);
  field("remedy", absent.remedy);
  field("leaves_energy_unmeasured", absent.leaves_energy_unmeasured);
}

void list_fields(const auto& field, Is<Inventory> auto& inventory) {
  field("devices", inventory.devices);
  field("meters", inventory.meters);
  field("channels", inventory.channels);
  field("absent", inventory.absent);
}

void list_fields(const auto& field, Is<SensorResponse> auto& response) {
  field("window_s", response.window_s);
  field("lag_s", response.lag_s);
  field("delay_s", response.delay_s);
}

void list_fields(const auto& field, Is<Activity> auto& activity) {
  field("name", activity.name);
  field("kind", activity.kind);
}

void list_fields(const auto& field, Is<Lane> auto& lane) {
  field("rank", lane.rank);
  field("process", lane.process);
  field("thread", lane.thread);
  field("device", lane.device);
  field("visible_devices", lane.visible_devices);
  field("kernels_traced", lane.kernels_traced);
  field("leads_rank", lane.leads_rank);
  field("serves_main_thread", lane.serves_main_thread);
}

void list_fields(const auto& field, Is<Warning> auto& warning) {
  field("code", warning.code);
  field("message", warning.message);
}

}  // namespace wattline
