#pragma once

#include "model/inventory.hpp"

namespace wattline {

/// Adds a meter unless another source has: a physical meter has one id. The reference lasts until the next
/// meter is added.
Meter& register_meter(Inventory& inventory, Meter meter);

ChannelIndex register_channel(Inventory& inventory, Channel channel);

bool has_meter_of_kind(const Inventory& inventory, MeterKind kind);

/// Whether `inner` is the meter `outer` or lies within it.
bool lies_within(const Inventory& inventory, const Meter& inner, const Meter& outer);

}  // namespace wattline
