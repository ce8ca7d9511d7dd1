#include "sensors/sysfs/file_sensor.hpp"

namespace wattline::sysfs {
namespace {

class FileSensor final : public Sensor {
 public:
  FileSensor(std::vector<NumberFile> files, Pace pace) : files_(std::move(files)), pace_(pace) {}

  Nanos interval(Nanos requested) const override { return pace_.nearest_to(requested); }

  void read(std::vector<Sample>& samples) override {
    for (NumberFile& file : files_) samples.push_back(file.read());
  }

 private:
  std::vector<NumberFile> files_;
  Pace pace_;
};

}  // namespace

void add_file_sensor(NodeSensors& node, std::vector<NumberFile> files, Pace pace) {
  if (!files.empty()) node.sensors.push_back(std::make_unique<FileSensor>(std::move(files), pace));
}

}  // namespace wattline::sysfs
