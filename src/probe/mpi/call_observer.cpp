#include "probe/mpi/call_observer.hpp"

#include "probe/mpi/loaded_object.hpp"

namespace wattline::probe::mpi {

const CallObserver* find_call_observer() {
  constexpr const char* symbol = "wattline_call_observer";
  const auto object = find_object([](const LoadedObject& loaded) { return loaded.find(symbol) != nullptr; });
  return object ? static_cast<const CallObserver*>(object->find(symbol)) : nullptr;
}

}  // namespace wattline::probe::mpi
