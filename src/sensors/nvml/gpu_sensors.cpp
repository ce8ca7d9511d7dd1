#include "sensors/nvml/gpu_sensors.hpp"

#include "sensors/pace.hpp"

namespace wattline::nvml {
namespace {

class GpuSensor final : public Sensor {
 public:
  GpuSensor(const Gpu& gpu, std::vector<FieldQuery> fields, std::vector<Query> queries, Nanos shortest)
      : gpu_(gpu),
        fields_(std::move(fields)),
        entries_(fields_.size()),
        queries_(std::move(queries)),
        shortest_(shortest),
        // Two reads for each refresh of 100 ms still see every value.
        budget_(400, std::max(50 * millisecond, 4 * shortest)) {}

  Nanos interval(Nanos requested) const override { return budget_.interval(std::max(requested, shortest_)); }

  void read(std::vector<Sample>& samples) override {
    const Nanos started = monotonic_now();
    if (!fields_.empty()) read_fields(samples);
    for (const Query& query : queries_) samples.push_back(sample_of(query.channel, (gpu_.*query.ask)()));
    budget_.spent(monotonic_now() - started);
  }

 private:
  void read_fields(std::vector<Sample>& samples) {
    for (std::size_t at = 0; at < fields_.size(); ++at) entries_[at] = {fields_[at].field, fields_[at].scope};
    const Status call =
        gpu_.api.field_values(gpu_.handle, static_cast<int>(entries_.size()), entries_.data());
    for (std::size_t at = 0; at < fields_.size(); ++at) {
      samples.push_back(sample_of(fields_[at].channel, answer_in(entries_[at], call)));
    }
  }

  Sample sample_of(ChannelIndex channel, const Answer& answer) const {
    if (answer.ok()) return {channel, monotonic_now(), answer.value};
    return {channel, monotonic_now(), 0, gpu_.api.describe(answer.status)};
  }

  Gpu gpu_;
  std::vector<FieldQuery> fields_;
  std::vector<FieldValue> entries_;
  std::vector<Query> queries_;
  Nanos shortest_;
  ReadBudget budget_;
};

}  // namespace

std::unique_ptr<Sensor> make_gpu_sensor(const Gpu& gpu, std::vector<FieldQuery> fields,
                                        std::vector<Query> queries, Nanos shortest) {
  return std::make_unique<GpuSensor>(gpu, std::move(fields), std::move(queries), shortest);
}

}  // namespace wattline::nvml
