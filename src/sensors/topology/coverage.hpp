#pragma once

#include "model/inventory.hpp"

namespace wattline {

/// Whether any meter can be part of the job's total.
bool has_countable_meter(const Inventory& inventory);

/// Settles `AbsentSource::leaves_energy_unmeasured`, which no source can do alone: another may cover for it.
void mark_unmeasured_hardware(Inventory& inventory);

}  // namespace wattline
