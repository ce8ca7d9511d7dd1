#include "store/memory_chunks.hpp"

#include <algorithm>
#include <array>
#include <iterator>

#include "base/json_fields.hpp"
#include "model/enum_names.hpp"
#include "store/bytes.hpp"
#include "store/chunk.hpp"

namespace wattline {

constexpr std::array<std::string_view, 3> moment_names{"running", "entering_finalize", "gone"};

inline std::string_view name_of(MemoryMoment moment) {
  return moment_names.at(static_cast<std::size_t>(moment));
}

inline void read_name(std::string_view name, MemoryMoment& moment) {
  moment = enumerator_named(moment_names, name, MemoryMoment::running);
}

void list_fields(const auto& field, Is<Level> auto& level) {
  field("now", level.now);
  field("peak", level.peak);
}

void list_fields(const auto& field, Is<Heap> auto& heap) {
  field("mpi", heap.mpi);
  field("app", heap.app);
  field("by_call", heap.by_call);
  field("by_library", heap.by_library);
  field("mpi_heap_calls", heap.mpi_heap_calls);
}

void list_fields(const auto& field, Is<Mapped> auto& size) {
  field("mapped", size.mapped);
  field("resident", size.resident);
  field("proportional", size.proportional);
}

void list_fields(const auto& field, Is<SharedSegment> auto& segment) {
  field("id", segment.id);
  field("name", segment.name);
  field("offset", segment.offset);
  field("is_mpi", segment.is_mpi);
  field("size", segment.size);
}

void list_fields(const auto& field, Is<Mappings> auto& mappings) {
  field("mpi_shared", mappings.mpi_shared);
  field("app_shared", mappings.app_shared);
  field("anonymous", mappings.anonymous);
  field("stack", mappings.stack);
  field("files", mappings.files);
  field("wattline", mappings.wattline);
  field("anonymous_from_init", mappings.anonymous_from_init);
  field("segments", mappings.segments);
}

void list_fields(const auto& field, Is<MemorySample> auto& sample) {
  field("time_ns", sample.time);
  field("moment", sample.moment);
  field("heap", sample.heap);
  field("mappings", sample.mappings);
  field("resident", sample.resident);
  field("shared_made", sample.shared_made);
  field("open_call", sample.open_call);
  field("variables", sample.variables);
}

void list_fields(const auto& field, Is<RankMemory> auto& rank) {
  field("process", rank.process);
  field("rank", rank.rank);
  field("world_size", rank.world_size);
  field("group", rank.group);
  field("samples", rank.samples);
}

void list_fields(const auto& field, Is<MemoryLimit> auto& limit) {
  field("time_ns", limit.time);
  field("group", limit.group);
  field("limit", limit.limit);
  field("usage", limit.usage);
  field("peak_usage", limit.peak_usage);
  field("oom_kills", limit.oom_kills);
}

void list_fields(const auto& field, Is<NodeMemory> auto& memory) {
  field("ranks", memory.ranks);
  field("limits", memory.limits);
  field("physical_bytes", memory.physical_bytes);
}

std::string encode_memory(const NodeMemory& news) {
  return fields_to_json(news).dump();
}

NodeMemory read_node_memory(const std::filesystem::path& path) {
  NodeMemory memory;
  std::map<std::int64_t, std::size_t> positions;
  ChunkFile file(path);
  while (const auto chunk = file.next()) {
    if (chunk->label.type != ChunkType::memory) continue;
    std::optional<NodeMemory> news;
    try {
      news = parse_fields<NodeMemory>(file.payload(*chunk));
    } catch (const MalformedChunk&) {
      continue;
    }
    if (!news) continue;
    if (news->physical_bytes) memory.physical_bytes = news->physical_bytes;
    std::ranges::move(news->limits, std::back_inserter(memory.limits));
    for (RankMemory& rank : news->ranks) {
      const auto [position, is_new] = positions.try_emplace(rank.process, memory.ranks.size());
      RankMemory& known = is_new ? memory.ranks.emplace_back() : memory.ranks[position->second];
      std::ranges::move(rank.samples, std::back_inserter(known.samples));
      rank.samples = std::move(known.samples);
      known = std::move(rank);
    }
  }
  return memory;
}

}  // namespace wattline
