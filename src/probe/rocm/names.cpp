#include "probe/rocm/names.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdio>
#include <cstring>
#include <span>

#include "probe/pages.hpp"

namespace wattline::probe::rocm {
namespace {

struct Gpu {
  std::uint64_t agent;
  std::uint64_t slot;
  std::array<char, 64> identifiers;
};
std::array<Gpu, 256> gpu_places;
std::span<Gpu> gpus;

/// Partitions may share a UUID, so PCI addresses name the devices. The sensors number a slot's partitions in
/// the driver's order, as the agents are. Where they know fewer, the card's own address finds its meter.
void add_gpu(const rocprofiler_agent_v0_t& agent) {
  const unsigned bus = (agent.location_id >> 8U) & 0xffU;
  const unsigned device = (agent.location_id >> 3U) & 0x1fU;
  const std::uint64_t slot = std::uint64_t{agent.domain} << 16U | bus << 8U | device;
  const auto partition = static_cast<unsigned char>(std::ranges::count(gpus, slot, &Gpu::slot));
  gpus = std::span(gpu_places).first(gpus.size() + 1);
  Gpu& gpu = gpus.back() = {agent.id.handle, slot, {}};
  std::array<char, 16> address{};
  std::snprintf(address.data(), address.size(), "%04x:%02x:%02x", agent.domain, bus, device);
  std::snprintf(gpu.identifiers.data(), gpu.identifiers.size(), "%s.%d %s.%u %s.0", address.data(), partition,
                address.data(), agent.location_id & 7U, address.data());
}

/// Kernel ids count up from one. Libraries register hundreds of thousands, once for each GPU.
using Symbols = std::array<std::atomic<const char*>, 65536>;
std::array<std::atomic<Symbols*>, 4096> symbol_blocks;
constexpr std::size_t block_size = std::tuple_size_v<Symbols>;

}  // namespace

std::size_t learn_devices() {
  const auto take = [](rocprofiler_agent_version_t /*version*/, const void** agents, std::size_t count,
                       void* /*data*/) {
    for (const void* entry : std::span(agents, count)) {
      const auto& agent = *static_cast<const rocprofiler_agent_v0_t*>(entry);
      if (agent.type == ROCPROFILER_AGENT_TYPE_GPU && gpus.size() < gpu_places.size()) add_gpu(agent);
    }
    return ROCPROFILER_STATUS_SUCCESS;
  };
  succeeded(sdk.query_agents(ROCPROFILER_AGENT_INFO_VERSION_0, take, sizeof(rocprofiler_agent_v0_t), nullptr),
            "list the GPUs");
  return gpus.size();
}

const char* device_of(rocprofiler_agent_id_t agent) {
  const auto found = std::ranges::find(gpus, agent.handle, &Gpu::agent);
  return found != gpus.end() ? found->identifiers.data() : nullptr;
}

void learn_kernel(rocprofiler_kernel_id_t id, const char* symbol) {
  if (symbol == nullptr || id / block_size >= symbol_blocks.size()) return;
  std::atomic<Symbols*>& block = symbol_blocks[id / block_size];
  if (block == nullptr) {
    auto* fresh = static_cast<Symbols*>(map_pages(sizeof(Symbols)));
    if (fresh == nullptr) return;
    Symbols* none = nullptr;
    if (!block.compare_exchange_strong(none, fresh)) ::munmap(fresh, sizeof(Symbols));
  }
  (*block)[id % block_size] = ::strdup(symbol);
}  // NOLINT(clang-analyzer-unix.Malloc): the atomic slot keeps the copy.

const char* symbol_of(rocprofiler_kernel_id_t id) {
  const Symbols* block =
      id / block_size < symbol_blocks.size() ? symbol_blocks[id / block_size].load() : nullptr;
  const char* symbol = block != nullptr ? (*block)[id % block_size].load() : nullptr;
  return symbol != nullptr ? symbol : "(unnamed kernel)";
}

}  // namespace wattline::probe::rocm
