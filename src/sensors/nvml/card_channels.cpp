#include "sensors/nvml/card_channels.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "sensors/nvml/gpu_sensors.hpp"
#include "sensors/pace.hpp"
#include "sensors/registry.hpp"
#include "sensors/superchip.hpp"
#include "sensors/topology/overlap.hpp"

namespace wattline::nvml {
namespace {

struct Telemetry {
  Answer (Gpu::*ask)() const;
  const char* name;
  Quantity quantity;
  double scale;
};

constexpr std::array<Telemetry, 8> telemetry{{
    {&Gpu::power_limit, "nvml:power_cap", Quantity::power_cap, 1e-3},
    {&Gpu::sm_clock, "nvml:clock.sm", Quantity::frequency, 1e6},
    {&Gpu::memory_clock, "nvml:clock.memory", Quantity::frequency, 1e6},
    {&Gpu::temperature, "nvml:temperature.gpu", Quantity::temperature, 1},
    {&Gpu::memory_temperature, "nvml:temperature.memory", Quantity::temperature, 1},
    {&Gpu::gpu_utilisation, "nvml:utilisation.gpu", Quantity::utilisation, 0.01},
    {&Gpu::memory_utilisation, "nvml:utilisation.memory", Quantity::utilisation, 0.01},
    {&Gpu::throttle_reasons, "nvml:throttle", Quantity::throttle, 1},
}};

bool is_ga100(const Card& card) {
  const std::string name = card.device.name + " ";
  return std::ranges::any_of(std::array{"A100 ", "A100-", "A800 ", "A800-", "A30 "},
                             [&](const char* model) { return contains(name, model); });
}

/// The refresh and window of the momentary reading, as Yang, Adamek and Armour measured them (SC24).
SensorModel instant_model(const Card& card, std::optional<Architecture> architecture) {
  if (architecture == Architecture::pascal || architecture == Architecture::volta) {
    return {20 * millisecond, 10 * millisecond};
  }
  if (contains(card.device.name, "GH200")) return {100 * millisecond, 20 * millisecond};
  if (is_ga100(card) || architecture == Architecture::hopper) return {100 * millisecond, 25 * millisecond};
  const bool was_measured = architecture >= Architecture::turing && architecture <= Architecture::ada;
  return was_measured ? SensorModel{100 * millisecond, 100 * millisecond} : SensorModel{};
}

class CardChannels {
 public:
  CardChannels(const Card& card, NodeSensors& node)
      : card_(card),
        node_(node),
        architecture_(card.gpu.architecture()),
        instant_(instant_model(card, architecture_)),
        average_{instant_.update_period, second},
        meter_(gpu_meter()) {}

  /// False, with nothing added, for a card that gives neither power nor energy.
  bool add() {
    const bool has_gauge = add_gauges(meter_, Scope::gpu) || add_legacy_gauge();
    const bool has_counter =
        card_.gpu.energy().supported() && (has_gauge || card_.counter != CounterScope::unknown);
    if (!has_gauge && !has_counter) return false;

    if (card_.socket && card_.reports_module) add_gauges(module_meter(*card_.socket), Scope::module);
    if (card_.heeds_scopes) {
      add_gauges(
          {meter_.id + "/memory", MeterKind::gpu_memory, meter_.id, Origin::measured, "the GPU's memory"},
          Scope::memory);
    }
    if (!fields_.empty() || !gauges_.empty()) {
      node_.sensors.push_back(make_gpu_sensor(card_.gpu, std::move(fields_), std::move(gauges_)));
    }
    if (has_counter) add_counter();
    add_telemetry();
    register_meter(node_.inventory, meter_);
    return true;
  }

  const std::string& meter_id() const { return meter_.id; }

 private:
  Meter gpu_meter() const {
    const Device& device = card_.device;
    Meter meter{.id = formatted("gpu{}", device.index.value_or(0)),
                .kind = MeterKind::gpu,
                .description = (device.name.empty() ? "an NVIDIA GPU" : device.name) + " with its memory",
                .properties = device.properties};
    if (device.properties.contains("mig")) meter.description += ", shared by all its MIG instances";
    if (const Answer limit = card_.gpu.power_limit(); limit.ok()) {
      meter.properties["power_cap_w"] = formatted("{:g}", static_cast<double>(limit.value) * 1e-3);
    }
    if (card_.socket) {
      meter.parent = module_meter(*card_.socket).id;
    } else if (card_.on_module && has_meter_of_kind(node_.inventory, MeterKind::module)) {
      set_aside(meter, "one of the modules, and nothing says which");
    }
    return meter;
  }

  ChannelIndex add_channel(const Meter& meter, const char* name, Quantity quantity, double scale,
                           const SensorModel& model = {}) {
    register_meter(node_.inventory, meter);
    return register_channel(node_.inventory, {meter.id, name, quantity, scale, std::nullopt, model});
  }

  bool add_gauges(const Meter& meter, Scope scope) {
    const std::size_t before = fields_.size();
    for (const Field field : {Field::power_instant, Field::power_average}) {
      const bool is_instant = field == Field::power_instant;
      const char* name = is_instant ? "nvml:power.instant" : "nvml:power.average";
      const Answer answer = card_.gpu.field(field, scope);
      // Some drivers answer 0 for a scope that the board does not measure.
      const bool is_blank = scope != Scope::gpu && answer.value == 0;
      const bool other_card_reads_it = std::ranges::any_of(
          node_.inventory.channels,
          [&](const Channel& channel) { return channel.meter == meter.id && channel.name == name; });
      if (!answer.supported() || is_blank || other_card_reads_it) continue;
      fields_.push_back(
          {field, scope, add_channel(meter, name, Quantity::power, 1e-3, is_instant ? instant_ : average_)});
    }
    return fields_.size() > before;
  }

  /// The plain power call is momentary up to GA100, and a mean over a second on later chips.
  bool add_legacy_gauge() {
    if (!card_.gpu.power().supported()) return false;
    const bool averages = architecture_ >= Architecture::ampere && !is_ga100(card_);
    gauges_.push_back({&Gpu::power, add_channel(meter_, "nvml:power", Quantity::power, 1e-3,
                                                averages ? average_ : instant_)});
    return true;
  }

  /// It costs far more than a gauge, so it has a sensor of its own.
  void add_counter() {
    const Meter meter = card_.counter == CounterScope::module ? module_meter(*card_.socket) : meter_;
    const bool is_known = card_.counter != CounterScope::unknown;
    const ChannelIndex channel =
        add_channel(meter, is_known ? "nvml:energy" : "nvml:energy_of_unknown_scope",
                    is_known ? Quantity::energy : Quantity::other, 1e-3, {instant_.update_period});
    node_.sensors.push_back(make_gpu_sensor(card_.gpu, {}, {{&Gpu::energy, channel}}));
  }

  void add_telemetry() {
    std::vector<Query> queries;
    for (const Telemetry& value : telemetry) {
      if (!(card_.gpu.*value.ask)().supported()) continue;
      queries.push_back({value.ask, add_channel(meter_, value.name, value.quantity, value.scale)});
    }
    if (queries.empty()) return;
    node_.sensors.push_back(make_gpu_sensor(card_.gpu, {}, std::move(queries), telemetry_interval));
  }

  const Card& card_;
  NodeSensors& node_;
  std::optional<Architecture> architecture_;
  SensorModel instant_;
  SensorModel average_;
  Meter meter_;
  std::vector<FieldQuery> fields_;
  std::vector<Query> gauges_;
};

}  // namespace

void add_card(const Card& card, NodeSensors& node) {
  CardChannels channels(card, node);
  Device device = card.device;
  if (channels.add()) device.meter = channels.meter_id();
  node.inventory.devices.push_back(std::move(device));
}

}  // namespace wattline::nvml
