#pragma once

#include <functional>
#include <vector>

#include "model/events.hpp"

namespace wattline {

/// Replaces the content of a batch with the next events; leaves it empty at the end.
using BatchFiller = std::function<void(std::vector<Event>&)>;

/// Fills batches on a second thread while `sink` works through the earlier ones on the caller's. An exception
/// from either ends both and reaches the caller.
void read_ahead(const BatchFiller& fill, const EventSink& sink);

}  // namespace wattline
