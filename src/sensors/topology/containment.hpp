#pragma once

#include "model/inventory.hpp"

namespace wattline {

/// Joins the meters of different sources into one tree. Where two overlap in a way that cannot be
/// established, one is set aside: it stays in the list, outside the tree, with an exclusion.
void join_meters(Inventory& inventory);

}  // namespace wattline
