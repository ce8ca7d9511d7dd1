#include <cstdint>
#include <cstring>

#include "app/memory.hpp"
#include "app/summary_cache.hpp"
#include "base/files.hpp"
#include "fuzz/targets.hpp"
#include "model/memory.hpp"
#include "render/memory_json.hpp"
#include "render/memory_terminal.hpp"
#include "store/bytes.hpp"
#include "store/chunk.hpp"
#include "store/node_encoder.hpp"
#include "store/run_folder.hpp"
#include "store/summary_file.hpp"

namespace wattline::fuzz {
namespace {

namespace fs = std::filesystem;

/// A chunk in a fuzzer's input is this mark, a label and the plain payload. With no length to keep right, a
/// mutation may insert and delete. What comes before the first mark goes into the file as it is.
constexpr std::string_view mark = "\nCHUNK";
constexpr std::size_t label_bytes = 2 + sizeof(std::int64_t);

fs::path write_node_file(std::string_view bytes) {
  const fs::path run = scratch() / "run";
  create_run_folder(run);
  const fs::path file = scratch().write(node_file_path(run, "0", "n1"), bytes);
  fs::remove(summary_path(file));
  return file;
}

struct Summary {
  std::string key;
  std::string text;
};

Summary summary_of(const fs::path& node_file) {
  ChunkFile file(summary_path(node_file));
  const std::string payload = file.payload(file.next().value());
  ByteReader reader(payload);
  return {std::string(reader.text()), std::string(reader.text())};
}

std::string unpacked(const ChunkLabel& label, std::string_view payload) {
  std::string bytes(mark);
  bytes += {static_cast<char>(label.type), static_cast<char>(label.clock)};
  bytes.append(reinterpret_cast<const char*>(&label.earliest), sizeof label.earliest);
  return bytes.append(payload);
}

std::string chunks_of(const fs::path& path) {
  std::string chunks;
  ChunkFile file(path);
  while (const auto chunk = file.next()) chunks += unpacked(chunk->label, file.payload(*chunk));
  return chunks;
}

/// Jobs of one, two and three ranks, which give a law, and one of four that is killed as it grows.
NodeMemory recorded_memory() {
  constexpr std::int64_t mib = 1 << 20;
  NodeMemory memory{.limits = {{second, "/job", 900 * mib, 800 * mib, 850 * mib, 1}},
                    .physical_bytes = 999 * mib};
  for (int size = 1; size <= 4; ++size) {
    for (int number = 0; number < std::min(size, 2); ++number) {
      RankMemory& rank = memory.ranks.emplace_back(RankMemory{10 * size + number, number, size, "/job"});
      for (std::int64_t step = size < 4 || number > 0 ? 6 : 1; step <= 6; ++step) {
        const Level level{step * size * mib, step * size * mib};
        rank.samples.push_back({.time = step * second,
                                .heap = Heap{level, level, {{"MPI_Recv", level}}, {{"libmpi", level}}},
                                .resident = level,
                                .shared_made = {{"MPI_Wait", level.now}},
                                .variables = {{"unexpected_length", level}}});
      }
      const Mapped shared{size * mib, mib, mib};
      rank.samples.back().mappings = {.mpi_shared = shared, .segments = {{"1", "sm", 0, true, shared}}};
      rank.samples.back().moment = size < 4 ? MemoryMoment::entering_finalize : MemoryMoment::gone;
    }
  }
  return memory;
}

void report_memory(const fs::path& run) {
  const MemoryReport result = make_memory_report({{run}, {.ranks = 1000, .ranks_per_node = 8}});
  render_memory_json(result);
  render_memory(result, {}, {});
}

std::string recorded_bytes(bool with_memory = false) {
  NodeEncoder encoder({.node = "n1", .command = {"app"}},
                      {.devices = {{.id = "d", .meter = "gpu0"}},
                       .meters = {{.id = "node", .kind = MeterKind::node},
                                  {.id = "gpu0", .kind = MeterKind::gpu, .parent = "node"}},
                       .channels = {{.meter = "node", .name = "counter", .quantity = Quantity::energy},
                                    {.meter = "gpu0", .name = "gauge", .quantity = Quantity::power}}});
  encoder.add_clock_pair(Clock::unix_time, 1'767'225'600 * second, second);
  encoder.add_clock_pair(Clock::cpu_ticks, 0, second);
  encoder.add_clock_pair(Clock::cpu_ticks, 4000, 5 * second);
  encoder.mark_start(second);
  for (std::int64_t tenth = 10; tenth <= 50; ++tenth) {
    encoder.add_reading(0, tenth * 100 * millisecond, 30 * tenth);
    encoder.add_reading(1, tenth * 100 * millisecond, tenth / 10 == 2 ? 200 : 50);
  }
  encoder.add_failure(1, 5100 * millisecond, "gone");
  const ActivityIndex step = encoder.define_activity({"step"});
  const ActivityIndex gemm = encoder.define_activity({"gemm", ActivityKind::kernel});
  const ActivityIndex wait = encoder.define_activity({"MPI_Barrier", ActivityKind::mpi});
  using enum EventType;
  const std::vector<RawEvent> host{{100, 1, range_start}, {100, step, begin},     {200, 1, launch},
                                   {300, wait, begin},    {900, wait, end_alone}, {3000, 1, range_stop},
                                   {3500, 0, lane_end}};
  const std::vector<RawEvent> stream{
      {2 * second, 1, launched_by}, {2 * second, gemm, begin}, {3 * second, gemm, end}};
  encoder.add_events(encoder.define_lane({.rank = 0, .leads_rank = true}), Clock::cpu_ticks, host);
  encoder.add_events(encoder.define_lane({.rank = 0, .device = "d"}), Clock::monotonic, stream);
  if (with_memory) encoder.add_memory(recorded_memory());
  encoder.mark_traced(second, 5 * second);
  encoder.mark_end(5 * second, 0);
  encoder.mark_complete();
  return encoder.take_bytes();
}

}  // namespace

void run_run(std::string_view input) {
  static ChunkWriter writer;
  std::size_t at = input.find(mark);
  std::string bytes(input.substr(0, at));
  std::optional<std::string_view> summary;
  while (at != std::string_view::npos) {
    const std::size_t start = at + mark.size();
    at = input.find(mark, start);
    const std::string_view chunk = input.substr(start, at - start);
    if (chunk.size() < label_bytes) continue;
    ChunkLabel label{static_cast<ChunkType>(static_cast<std::uint8_t>(chunk[0])),
                     static_cast<Clock>(chunk[1])};
    std::memcpy(&label.earliest, &chunk[2], sizeof label.earliest);
    if (label.type == ChunkType::summary) summary = chunk.substr(label_bytes);
    if (label.type != ChunkType::summary) writer.append(bytes, label, chunk.substr(label_bytes));
  }
  const fs::path file = write_node_file(bytes);
  if (summary) {
    SummaryCache(file).save({});
    write_summary(summary_path(file), summary_of(file).key, *summary);
  }
  report_memory(file.parent_path());
  report({.inputs = {file.parent_path()}});
}

std::vector<std::string> run_seeds() {
  const std::string bytes = recorded_bytes();
  const std::string with_memory = chunks_of(write_node_file(recorded_bytes(true)));
  const fs::path path = write_node_file(bytes);
  const std::string chunks = chunks_of(path);
  report({.inputs = {path.parent_path()}});
  return {bytes, chunks, chunks + unpacked({ChunkType::summary}, summary_of(path).text), with_memory};
}

}  // namespace wattline::fuzz
