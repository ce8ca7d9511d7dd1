// Times `wattline memory` on a simulated job, beside merely decoding its samples.

#include "base/error.hpp"
#include "base/formatted.hpp"
#include "base/text.hpp"
#include "store/memory_chunks.hpp"
#include "store/node_encoder.hpp"
#include "store/run_folder.hpp"
#include "support/comparison.hpp"

namespace wattline::benchmarks {
namespace {

namespace fs = std::filesystem;

constexpr int ranks_per_node = 64;
constexpr int samples_per_rank = 30;
constexpr std::int64_t mib = 1 << 20;

MemorySample simulated_sample(int rank, int number) {
  const Level leak{number * mib + rank, number * mib + rank};
  MemorySample sample{.time = number * second, .heap = Heap{leak, {mib, mib}, {{"MPI_Irecv", leak}}}};
  for (int name = 0; name < 8; ++name) {
    sample.heap->by_call[formatted("MPI_Call_{}", name)] = {rank, rank};
    sample.heap->by_library[formatted("library{}", name)] = {rank, rank};
  }
  if (number < samples_per_rank) return sample;
  sample.moment = MemoryMoment::entering_finalize;
  sample.mappings = {.mpi_shared = {4 * mib * ranks_per_node, mib, mib}};
  for (int peer = 0; peer < ranks_per_node; ++peer)
    sample.mappings->segments.push_back({std::to_string(peer), "segment", 0, true, {4 * mib, 4096, 64}});
  return sample;
}

fs::path write_run(const fs::path& run, int nodes) {
  create_run_folder(run);
  for (int node = 0; node < nodes; ++node) {
    const std::string name = formatted("nid{:05}", node);
    NodeEncoder encoder({.node = name, .step = "0"}, {});
    encoder.mark_start(0);
    for (int number = 1; number <= samples_per_rank; ++number) {
      NodeMemory news;
      for (int rank = node * ranks_per_node; rank < (node + 1) * ranks_per_node; ++rank)
        news.ranks.push_back({rank, rank, nodes * ranks_per_node, "", {simulated_sample(rank, number)}});
      encoder.add_memory(news);
    }
    encoder.mark_end(samples_per_rank * second, 0);
    encoder.mark_complete();
    write_all(create_node_file(node_file_path(run, "0", name)).get(), encoder.take_bytes());
  }
  return run;
}

int measure(const fs::path& scratch) {
  const fs::path small = write_run(scratch / "small", 8);
  const fs::path large = write_run(scratch / "large", 64);
  const auto decode = [&] {
    for (const fs::path& file : list_node_files(large)) read_node_memory(file);
  };
  Usage terminal;
  Usage json;
  const auto seconds = median_seconds(
      {decode, [&] { terminal = run_program({WATTLINE_COMMAND, "memory", large}, scratch / "memory.txt"); },
       [&] { json = run_program({WATTLINE_COMMAND, "memory", large, "--json"}); },
       [&] { run_program({WATTLINE_COMMAND, "memory", small}); }},
      3);
  if (!contains(read_file(scratch / "memory.txt").value_or(""), "and 4095 more"))
    throw Error("the leak was not found on every rank");

  Scorecard card("memory, on 4,096 simulated ranks with 30 samples each");
  card.figure("baseline: decoding the samples", seconds[0], "s");
  card.figure("to the terminal", seconds[1], "s");
  card.figure("that over the baseline", seconds[1] / seconds[0], "times");
  card.at_most("that over an eighth of the ranks", seconds[1] / seconds[3], 12, "times");
  card.figure("peak memory for that", terminal.peak_rss_bytes / 1e6, "MB");
  card.figure("as JSON", seconds[2], "s");
  card.figure("peak memory for that", json.peak_rss_bytes / 1e6, "MB");
  return card.exit_status();
}

}  // namespace
}  // namespace wattline::benchmarks

int main() {
  return wattline::benchmarks::run_in_scratch_folder(wattline::benchmarks::measure);
}
