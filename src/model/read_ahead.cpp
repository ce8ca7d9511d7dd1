#include "model/read_ahead.hpp"

#include <future>
#include <utility>

namespace wattline {

void read_ahead(const BatchFiller& fill, const EventSink& sink) {
  std::vector<Event> current;
  std::vector<Event> ahead;
  fill(current);
  while (!current.empty()) {
    // Where no thread can be started, the batch is filled by `get`.
    auto filled = std::async(std::launch::async | std::launch::deferred, [&] { fill(ahead); });
    sink(current);
    filled.get();
    std::swap(current, ahead);
  }
}

}  // namespace wattline
