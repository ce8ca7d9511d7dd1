#include "analysis/memory/memory_use.hpp"

#include <cmath>

#include "base/formatted.hpp"
#include "model/memory.hpp"

namespace wattline {
namespace {

Amount amount_of(const Level& level) {
  return {stored_bytes(level.now), stored_bytes(std::max(level.now, level.peak))};
}

AmountsByName amounts_of(const LevelsByName& levels) {
  AmountsByName amounts;
  for (const auto& [name, level] : levels) amounts[name] = amount_of(level);
  return amounts;
}

Footprint footprint_of(const Mapped& size) {
  return {stored_bytes(size.mapped), stored_bytes(size.resident)};
}

HeapUse heap_of(const Heap& heap) {
  HeapUse use{amount_of(heap.mpi), amount_of(heap.app), amounts_of(heap.by_call),
              amounts_of(heap.by_library)};
  for (const auto& [name, count] : heap.mpi_heap_calls) use.mpi_heap_calls[name] = static_cast<double>(count);
  return use;
}

MappedUse mappings_of(const Mappings& mappings, const std::optional<Heap>& heap) {
  MappedUse use{footprint_of(mappings.mpi_shared), footprint_of(mappings.app_shared),
                footprint_of(mappings.anonymous),  footprint_of(mappings.stack),
                footprint_of(mappings.files),      footprint_of(mappings.wattline)};
  if (mappings.anonymous_from_init) use.anonymous_from_init = footprint_of(*mappings.anonymous_from_init);
  if (heap) {
    const double live = stored_bytes(heap->mpi.now) + stored_bytes(heap->app.now);
    const double excess = use.anonymous.resident - live;
    use.reconciliation = {live, std::max(-excess, 0.0), std::max(excess, 0.0)};
  }
  return use;
}

/// Gives each figure of a `sum` and its counterpart in a `part` to `Operation`.
template <typename Operation>
struct Pairwise {
  Operation operation;

  void operator()(double& sum, double part) const { operation(sum, part); }
  void operator()(Amount& sum, const Amount& part) const {
    operation(sum.now, part.now);
    operation(sum.peak, part.peak);
  }
  void operator()(Footprint& sum, const Footprint& part) const {
    operation(sum.mapped, part.mapped);
    operation(sum.resident, part.resident);
  }
  void operator()(Reconciliation& sum, const Reconciliation& part) const {
    operation(sum.heap, part.heap);
    operation(sum.heap_not_resident, part.heap_not_resident);
    operation(sum.unexplained, part.unexplained);
  }
  template <typename Value>
  void operator()(std::map<std::string, Value>& sum, const std::map<std::string, Value>& part) const {
    for (const auto& [name, value] : part) (*this)(sum[name], value);
  }
  void operator()(HeapUse& sum, const HeapUse& part) const {
    (*this)(sum.mpi, part.mpi);
    (*this)(sum.app, part.app);
    (*this)(sum.by_call, part.by_call);
    (*this)(sum.by_library, part.by_library);
    (*this)(sum.mpi_heap_calls, part.mpi_heap_calls);
  }
  void operator()(MappedUse& sum, const MappedUse& part) const {
    for (const auto kind : {&MappedUse::mpi_shared, &MappedUse::app_shared, &MappedUse::anonymous,
                            &MappedUse::stack, &MappedUse::files, &MappedUse::wattline})
      (*this)(sum.*kind, part.*kind);
  }
};

/// `part_of` gives a pointer, which is null for a rank that does not know the part.
template <typename Part>
std::optional<Part> mean_of(std::span<const MemoryUse* const> ranks, auto part_of) {
  Part sum{};
  double count = 0;
  const auto add = [](double& total, double part) { total += part; };
  for (const MemoryUse* rank : ranks) {
    const Part* part = part_of(*rank);
    if (part == nullptr) continue;
    Pairwise<decltype(add)>{add}(sum, *part);
    ++count;
  }
  if (count == 0) return std::nullopt;
  const auto divide = [count](double& mean, double total) { mean = total / count; };
  Pairwise<decltype(divide)>{divide}(sum, sum);
  return sum;
}

template <typename Part>
const Part* known(const std::optional<Part>& part) {
  return part ? &*part : nullptr;
}

}  // namespace

std::string bytes_text(double bytes) {
  const char* unit = "KiB";
  double scaled = bytes / 1024;
  for (const char* larger : {"MiB", "GiB", "TiB", "PiB"}) {
    if (std::abs(scaled) < 1024) break;
    scaled /= 1024;
    unit = larger;
  }
  return formatted("{:.{}f} {}", scaled, std::abs(scaled) < 10 ? 2 : 1, unit);
}

MemoryUse last_use(std::span<const MemorySample> samples) {
  const MemorySample& last = samples.back();
  MemoryUse use{.variables = amounts_of(last.variables)};
  if (last.heap) use.heap = heap_of(*last.heap);
  for (const auto& [call, bytes] : last.shared_made) use.shared_made[call] = stored_bytes(bytes);
  const MemorySample* mapped = nullptr;
  for (const MemorySample& sample : samples) {
    if (sample.mappings) mapped = &sample;
    if (sample.resident)
      use.resident_peak = std::max(use.resident_peak.value_or(0), amount_of(*sample.resident).peak);
  }
  if (mapped != nullptr && mapped->mappings) use.mappings = mappings_of(*mapped->mappings, mapped->heap);
  return use;
}

MemoryUse mean_use(std::span<const MemoryUse* const> ranks) {
  using Use = const MemoryUse&;
  MemoryUse mean{
      mean_of<HeapUse>(ranks, [](Use use) { return known(use.heap); }),
      mean_of<MappedUse>(ranks, [](Use use) { return known(use.mappings); }),
      mean_of<double>(ranks, [](Use use) { return known(use.resident_peak); }),
      mean_of<SizesByName>(ranks, [](Use use) { return &use.shared_made; }).value_or(SizesByName{}),
      mean_of<AmountsByName>(ranks, [](Use use) {
        return use.variables.empty() ? nullptr : &use.variables;
      }).value_or(AmountsByName{})};
  if (!mean.mappings) return mean;
  mean.mappings->anonymous_from_init = mean_of<Footprint>(
      ranks, [](Use use) { return use.mappings ? known(use.mappings->anonymous_from_init) : nullptr; });
  mean.mappings->reconciliation = mean_of<Reconciliation>(
      ranks, [](Use use) { return use.mappings ? known(use.mappings->reconciliation) : nullptr; });
  return mean;
}

}  // namespace wattline
