// A sensor that one process holds and another reads, through a link:
//
//   read ->  <- samples       as often as the reader likes
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "record/link.hpp"
#include "sensors/sensor.hpp"

namespace wattline {

/// For each of the holder's channels, its index at the reader. Unset for one that is not wanted.
using ChannelMap = std::vector<std::optional<ChannelIndex>>;

std::string encode_channel_map(const ChannelMap& map);
ChannelMap decode_channel_map(std::string_view text);

/// The reader's side. Once the holder is gone, every read fails.
std::unique_ptr<Sensor> remote_sensor(Link link, Nanos interval);

/// The holder's side: answers until the reader is gone.
void serve_sensor(Sensor& sensor, const ChannelMap& map, Link link);

}  // namespace wattline
