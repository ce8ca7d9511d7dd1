#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "sensors/amd/cards.hpp"

namespace wattline::amd {

/// A device's PCI address without its function, which partitions of one card share.
std::string pci_slot(const Device& device);

/// Replaces the cards' devices by those of the compute driver's topology, if there is one. That is the list
/// which ROCR_VISIBLE_DEVICES indexes: it has every partition, and lacks what a control group withholds.
void apply_compute_nodes(const std::filesystem::path& sysroot, std::vector<Card>& cards);

}  // namespace wattline::amd
