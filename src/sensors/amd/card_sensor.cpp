#include "sensors/amd/card_sensor.hpp"

#include <cerrno>

#include "base/error.hpp"
#include "sensors/registry.hpp"
#include "sensors/sysfs/attributes.hpp"
#include "sensors/sysfs/file_sensor.hpp"

namespace wattline::amd {
namespace {

using Member = GpuMetrics::Value GpuMetrics::*;

struct TableValue {
  Member member;
  const char* name;
  Quantity quantity;
  double scale;
};

constexpr TableValue energy{&GpuMetrics::energy, "gpu_metrics:energy", Quantity::energy, accumulator_unit_j};
constexpr TableValue power{&GpuMetrics::power_w, "gpu_metrics:power", Quantity::power, 1};
constexpr std::array<TableValue, 6> telemetry{{
    {&GpuMetrics::graphics_mhz, "gpu_metrics:clock.graphics", Quantity::frequency, 1e6},
    {&GpuMetrics::memory_mhz, "gpu_metrics:clock.memory", Quantity::frequency, 1e6},
    {&GpuMetrics::hotspot_c, "gpu_metrics:temperature.hotspot", Quantity::temperature, 1},
    {&GpuMetrics::memory_c, "gpu_metrics:temperature.memory", Quantity::temperature, 1},
    {&GpuMetrics::graphics_percent, "gpu_metrics:utilisation.gpu", Quantity::utilisation, 0.01},
    {&GpuMetrics::memory_percent, "gpu_metrics:utilisation.memory", Quantity::utilisation, 0.01},
}};

/// The `throttle_reason` bits that held at some time between two tables.
GpuMetrics::Value throttle_reasons(const GpuMetrics& before, const GpuMetrics& now) {
  using namespace throttle_reason;
  std::uint64_t reasons = 0;
  if (now.throttle_bits) {
    const auto bits = static_cast<std::uint64_t>(*now.throttle_bits);
    if ((bits & 0xFF'00FFU) != 0) reasons |= power_cap;
    if ((bits & 0xFFFF'0000'0000U) != 0) reasons |= hardware_thermal;
    return static_cast<std::int64_t>(reasons);
  }
  constexpr std::array causes{hardware_slowdown, power_cap, hardware_thermal, hardware_thermal,
                              hardware_thermal};
  bool is_known = false;
  for (std::size_t cause = 0; cause < causes.size(); ++cause) {
    const GpuMetrics::Value& residency = now.throttle_residencies.at(cause);
    is_known |= residency.has_value();
    if (residency && residency != before.throttle_residencies.at(cause)) reasons |= causes.at(cause);
  }
  return is_known ? GpuMetrics::Value(static_cast<std::int64_t>(reasons)) : std::nullopt;
}

/// Channels that are read at one pace.
struct Group {
  std::vector<std::pair<Member, ChannelIndex>> in_table;
  std::vector<sysfs::NumberFile> files;
};

/// One read of the table serves the counter and, when it is due, the telemetry.
class CardSensor final : public Sensor {
 public:
  CardSensor(const Card& card, Group fast, Group slow, std::optional<ChannelIndex> throttle)
      : table_(card.folder / "gpu_metrics"),
        previous_(card.metrics),
        fast_(std::move(fast)),
        slow_(std::move(slow)),
        throttle_(throttle) {}

  Nanos interval(Nanos requested) const override { return budget_.interval(requested); }

  void read(std::vector<Sample>& samples) override {
    const Nanos started = monotonic_now();
    const bool slow_is_due = started >= next_slow_read_;
    const GpuMetrics::Value energy_before = metrics_.energy;
    if (previous_ && (slow_is_due || !fast_.in_table.empty())) read_table();
    sample_table(fast_, samples);
    // Beside a counter that works and the table's power, hwmon is only a check.
    const bool table_suffices = fast_.in_table.size() == 2 && metrics_.energy > energy_before;
    if (!table_suffices || started >= next_hwmon_read_) {
      read_files(fast_, samples);
      next_hwmon_read_ = started + 60 * millisecond;
    }
    budget_.spent(monotonic_now() - started);
    if (!slow_is_due) return;
    next_slow_read_ = started + telemetry_interval;
    sample_table(slow_, samples);
    read_files(slow_, samples);
    if (throttle_) samples.push_back(sample_of(*throttle_, throttle_reasons(*previous_, metrics_)));
    if (previous_ && failure_.empty()) previous_ = metrics_;
  }

 private:
  void read_table() {
    const auto bytes = table_.read(buffer_);
    const int cause = errno;
    table_time_ = monotonic_now();
    const auto parsed = bytes ? parse_gpu_metrics(*bytes) : std::nullopt;
    metrics_ = parsed.value_or(GpuMetrics{});
    failure_ = parsed ? "" : (bytes ? "the table was cut short or malformed" : errno_text(cause));
  }

  void sample_table(const Group& group, std::vector<Sample>& samples) const {
    for (const auto& [member, channel] : group.in_table)
      samples.push_back(sample_of(channel, metrics_.*member));
  }

  static void read_files(Group& group, std::vector<Sample>& samples) {
    for (sysfs::NumberFile& file : group.files) samples.push_back(file.read());
  }

  Sample sample_of(ChannelIndex channel, const GpuMetrics::Value& value) const {
    if (value) return {channel, table_time_, *value};
    return {channel, table_time_, 0, failure_.empty() ? "the table left the value blank" : failure_};
  }

  sysfs::PolledFile table_;
  std::array<char, 16384> buffer_{};
  GpuMetrics metrics_;
  std::optional<GpuMetrics> previous_;  ///< At the last slow read. Unset for a card with no usable table.
  Nanos table_time_ = 0;
  std::string failure_;
  Group fast_;
  Group slow_;
  std::optional<ChannelIndex> throttle_;
  Nanos next_hwmon_read_ = 0;
  Nanos next_slow_read_ = 0;
  ReadBudget budget_{100, 20 * millisecond};
};

}  // namespace

std::unique_ptr<Sensor> make_card_sensor(const Card& card, Meter& meter, Inventory& inventory) {
  const auto add = [&](Group& group, const TableValue& value) {
    if (!card.metrics || !(*card.metrics.*value.member)) return;
    group.in_table.emplace_back(
        value.member, register_channel(inventory, {meter.id, value.name, value.quantity, value.scale}));
  };
  Group fast;
  if (card.has_accumulator()) add(fast, energy);
  // MI200 has only the mean, and MI300 only the momentary value.
  for (const auto& [file, name] : {std::pair{"power1_average", "hwmon:power.average"},
                                   std::pair{"power1_input", "hwmon:power.instant"}}) {
    if (card.hwmon.empty() || sysfs::read_error(card.hwmon / file) != 0) continue;
    fast.files.emplace_back(card.hwmon / file,
                            register_channel(inventory, {meter.id, name, Quantity::power, 1e-6}));
  }
  if (card.metrics && card.metrics->power_w > 0) add(fast, power);
  if (fast.in_table.empty() && fast.files.empty()) return nullptr;

  Group slow;
  for (const TableValue& value : telemetry) add(slow, value);
  if (!card.hwmon.empty())
    sysfs::add_power_cap(inventory, meter, "hwmon", card.hwmon / "power1_cap", 1e-6, slow.files);
  std::optional<ChannelIndex> throttle;
  if (card.metrics && throttle_reasons(*card.metrics, *card.metrics)) {
    throttle = register_channel(inventory, {meter.id, "gpu_metrics:throttle", Quantity::throttle});
  }
  return std::make_unique<CardSensor>(card, std::move(fast), std::move(slow), throttle);
}

}  // namespace wattline::amd
