#include "record/devices/remote_sensor.hpp"

#include <stdexcept>

#include "store/bytes.hpp"

namespace wattline {
namespace {

using Type = Message::Type;

class RemoteSensor final : public Sensor {
 public:
  RemoteSensor(Link link, Nanos interval)
      : link_(std::move(link)), requested_(interval), granted_(interval) {}

  /// The holder's answer comes with the next read.
  Nanos interval(Nanos requested) const override {
    requested_ = requested;
    return granted_;
  }

  void read(std::vector<Sample>& samples) override {
    link_.send({.type = Type::read, .number = requested_});
    const auto answer = link_.receive();
    if (!answer) throw std::runtime_error("the process that read it was killed");
    granted_ = answer->number;
    for (ByteReader bytes(answer->text); !bytes.at_end();) {
      samples.push_back({static_cast<ChannelIndex>(bytes.varint()), bytes.delta(0), bytes.delta(0),
                         std::string(bytes.text())});
    }
  }

 private:
  Link link_;
  mutable Nanos requested_;
  Nanos granted_;
};

}  // namespace

std::string encode_channel_map(const ChannelMap& map) {
  std::string text;
  for (const auto& index : map) put_varint(text, index ? *index + 1 : 0);
  return text;
}

ChannelMap decode_channel_map(std::string_view text) {
  ChannelMap map;
  for (ByteReader bytes(text); !bytes.at_end();) {
    const auto number = static_cast<ChannelIndex>(bytes.varint());
    map.push_back(number > 0 ? std::optional(number - 1) : std::nullopt);
  }
  return map;
}

std::unique_ptr<Sensor> remote_sensor(Link link, Nanos interval) {
  return std::make_unique<RemoteSensor>(std::move(link), interval);
}

void serve_sensor(Sensor& sensor, const ChannelMap& map, Link link) {
  std::vector<Sample> samples;
  while (const auto request = link.receive()) {
    samples.clear();
    sensor.read(samples);
    Message answer{.type = Type::samples, .number = sensor.interval(request->number)};
    for (const Sample& sample : samples) {
      const std::optional<ChannelIndex> channel = map.at(sample.channel);
      if (!channel) continue;
      put_varint(answer.text, *channel);
      put_delta(answer.text, sample.time, 0);
      put_delta(answer.text, sample.raw, 0);
      put_text(answer.text, sample.failure);
    }
    link.send(answer);
  }
}

}  // namespace wattline
