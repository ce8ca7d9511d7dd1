#include "sensors/sysfs/file_sensor.hpp"

#include "base/formatted.hpp"
#include "base/text.hpp"
#include "sensors/registry.hpp"
#include "sensors/sysfs/attributes.hpp"

namespace wattline::sysfs {
namespace {

class FileSensor final : public Sensor {
 public:
  FileSensor(std::vector<NumberFile> files, Pace pace, std::optional<ReadBudget> budget)
      : files_(std::move(files)), pace_(pace), budget_(budget) {}

  Nanos interval(Nanos requested) const override {
    return pace_.nearest_to(budget_ ? budget_->interval(requested) : requested);
  }

  void read(std::vector<Sample>& samples) override {
    const Nanos started = monotonic_now();
    for (NumberFile& file : files_) samples.push_back(file.read());
    if (budget_) budget_->spent(samples.back().time - started);
  }

 private:
  std::vector<NumberFile> files_;
  Pace pace_;
  std::optional<ReadBudget> budget_;
};

}  // namespace

void add_file_sensor(NodeSensors& node, std::vector<NumberFile> files, Pace pace,
                     std::optional<ReadBudget> budget) {
  if (!files.empty()) node.sensors.push_back(std::make_unique<FileSensor>(std::move(files), pace, budget));
}

void add_power_cap(Inventory& inventory, Meter& meter, std::string_view source,
                   const std::filesystem::path& file, double watts_per_unit, std::vector<NumberFile>& caps) {
  const std::string line = text(file);
  const std::int64_t cap = parse_integer(split(line, ' ').front()).value_or(0);
  if (cap <= 0) return;  // Zero stands for no cap.
  meter.properties["power_cap_w"] = formatted("{:g}", static_cast<double>(cap) * watts_per_unit);
  caps.emplace_back(file, register_channel(inventory, {meter.id, formatted("{}:power_cap", source),
                                                       Quantity::power_cap, watts_per_unit}));
}

}  // namespace wattline::sysfs
