#include "render/memory_tables.hpp"

#include "render/report_parts.hpp"
#include "render/text_table.hpp"

namespace wattline {
namespace {

std::string mib(std::optional<double> bytes) {
  return bytes ? formatted("{:.2f}", *bytes / mebibyte) : "-";
}

/// The owner is an optional or a pointer.
template <typename Owner>
std::string mib(const auto& owner, double Owner::* figure) {
  return owner ? mib((*owner).*figure) : "-";
}

template <typename Owner, typename Part>
const Part* part_of(const std::optional<Owner>& owner, Part Owner::* part) {
  return owner ? &((*owner).*part) : nullptr;
}

/// Names first, then figures.
TextTable table_of(std::initializer_list<const char*> names, std::initializer_list<const char*> figures) {
  std::vector<Column> columns;
  for (const char* name : names) columns.push_back({name});
  for (const char* figure : figures) columns.push_back({figure, Align::right});
  return TextTable(std::move(columns));
}

std::string section(const std::string& title, const TextTable& table, const TerminalStyle& style) {
  return '\n' + style.bold(title) + '\n' + table.render(style);
}

/// A section of the rows with the highest keys. `cells_of` gives a row's cells.
std::string top_section(const std::string& title, TextTable table, const auto& rows, auto key_of,
                        auto cells_of, const TerminalStyle& style, std::size_t most_rows) {
  std::vector<decltype(&*rows.begin())> sorted;
  sorted.reserve(rows.size());
  for (const auto& row : rows) sorted.push_back(&row);
  if (sorted.empty()) return "";
  std::ranges::stable_sort(sorted, [&](auto* a, auto* b) { return key_of(*a) > key_of(*b); });
  const auto shown = first_rows(sorted, most_rows);
  for (const auto* row : shown) table.add_row(cells_of(*row));
  return section(title, table, style) + rows_left_out(shown.size(), sorted.size());
}

using Cells = std::vector<std::string>;
using Named = AmountsByName::value_type;

std::string owners_table(const MemoryUse& use, const std::string& whose, const TerminalStyle& style) {
  TextTable table = table_of({"part"}, {"live or mapped MiB", "peak MiB", "resident MiB"});
  const std::optional<HeapUse>& heap = use.heap;
  table.add_row({"MPI's heap", heap ? mib(heap->mpi.now) : "-", heap ? mib(heap->mpi.peak) : "-", ""});
  table.add_row({"program's heap", heap ? mib(heap->app.now) : "-", heap ? mib(heap->app.peak) : "-", ""});
  const auto add = [&](const char* name, Footprint MappedUse::* part) {
    const Footprint* size = part_of(use.mappings, part);
    table.add_row({name, mib(size, &Footprint::mapped), "", mib(size, &Footprint::resident)});
  };
  add("anonymous", &MappedUse::anonymous);
  const Reconciliation* reconciliation =
      use.mappings && use.mappings->reconciliation ? &*use.mappings->reconciliation : nullptr;
  table.add_row({"  both heaps", "", "", mib(reconciliation, &Reconciliation::heap)});
  if (reconciliation != nullptr && reconciliation->heap_not_resident > 0)
    table.add_row({"  allocated, not resident", "", "", mib(-reconciliation->heap_not_resident)});
  table.add_row({"  unexplained", "", "", mib(reconciliation, &Reconciliation::unexplained)});
  add("MPI's shared", &MappedUse::mpi_shared);
  add("program's shared", &MappedUse::app_shared);
  add("code and files", &MappedUse::files);
  add("stack", &MappedUse::stack);
  add("wattline", &MappedUse::wattline);
  table.add_row({"process", "", mib(use.resident_peak), use.mappings ? mib(use.mappings->resident()) : "-"});
  return section("Memory " + whose, table, style);
}

std::string calls_table(const MemoryUse& use, const TerminalStyle& style, std::size_t most_rows) {
  AmountsByName calls = use.heap ? use.heap->by_call : AmountsByName{};
  for (const auto& [call, bytes] : use.shared_made) calls[call];
  const auto shared_of = [&](const Named& call) {
    const auto made = use.shared_made.find(call.first);
    return made == use.shared_made.end() ? 0 : made->second;
  };
  return top_section(
      "MPI by call", table_of({"call"}, {"heap MiB", "peak MiB", "shared made MiB"}), calls,
      [&](const Named& call) { return call.second.peak + shared_of(call); },
      [&](const Named& call) {
        return Cells{call.first, use.heap ? mib(call.second.now) : "-",
                     use.heap ? mib(call.second.peak) : "-", mib(shared_of(call))};
      },
      style, most_rows);
}

struct GrowthRow {
  const Growth* largest = nullptr;
  std::vector<std::pair<double, std::string>> ranks;
};

Cells growth_cells(const GrowthRow& row) {
  auto ranks = row.ranks;
  std::ranges::stable_sort(ranks, std::greater{}, &std::pair<double, std::string>::first);
  const Growth& growth = *row.largest;
  return {growth.source.text(),
          std::string(name_of(growth.kind)),
          ranks.front().second + (ranks.size() > 1 ? formatted(" and {} more", ranks.size() - 1) : ""),
          mib(growth.bytes),
          mib(growth.kept_bytes),
          formatted("{:.1f} to {:.1f}", growth.from_s, growth.to_s),
          growth.bytes_per_s ? mib(growth.bytes_per_s) : ""};
}

std::string number_of(const RankUse& rank) {
  return rank.rank ? std::to_string(*rank.rank) : "?";
}

}  // namespace

std::string breakdown_tables(const MemoryUse& use, const std::string& whose, const TerminalStyle& style,
                             std::size_t most_rows) {
  const auto peak_of = [](const Named& named) { return named.second.peak; };
  std::string text = owners_table(use, whose, style) + calls_table(use, style, most_rows);
  if (use.heap) {
    text += top_section(
        "MPI by library", table_of({"library"}, {"heap MiB", "peak MiB"}), use.heap->by_library, peak_of,
        [](const Named& one) { return Cells{one.first, mib(one.second.now), mib(one.second.peak)}; }, style,
        most_rows);
  }
  return text + top_section(
                    "The MPI library's own variables", table_of({"name"}, {"last", "highest read"}),
                    use.variables, peak_of,
                    [](const Named& one) {
                      return Cells{one.first, formatted("{:.0f}", one.second.now),
                                   formatted("{:.0f}", one.second.peak)};
                    },
                    style, most_rows);
}

std::string rank_memory_table(const JobMemory& job, const TerminalStyle& style, std::size_t most_rows) {
  const auto size_of = [](const RankUse& rank) {
    const auto& heap = rank.use.heap;
    double bytes = heap ? heap->mpi.peak + heap->app.peak : rank.use.resident_peak.value_or(0);
    for (const auto& [call, made] : rank.use.shared_made) bytes += made;
    return bytes;
  };
  const auto cells_of = [](const RankUse& rank) {
    const auto& heap = rank.use.heap;
    const auto& mappings = rank.use.mappings;
    const Amount* mpi = part_of(heap, &HeapUse::mpi);
    const Amount* app = part_of(heap, &HeapUse::app);
    const Footprint* shared = part_of(mappings, &MappedUse::mpi_shared);
    return Cells{number_of(rank),
                 rank.node,
                 mib(mpi, &Amount::now),
                 mib(mpi, &Amount::peak),
                 mib(shared, &Footprint::mapped),
                 mib(shared, &Footprint::resident),
                 mib(app, &Amount::now),
                 mib(app, &Amount::peak),
                 mappings ? mib(mappings->resident()) : "-"};
  };
  return top_section("Ranks, largest first, in MiB",
                     table_of({"rank", "node"}, {"MPI heap", "peak", "MPI shared", "resident", "program heap",
                                                 "peak", "all resident"}),
                     job.ranks, size_of, cells_of, style, most_rows);
}

std::string node_memory_table(const JobMemory& job, const TerminalStyle& style, std::size_t most_rows) {
  const auto cells_of = [](const NodeUse& node) {
    const JointUse& use = node.use;
    const auto fullest = std::ranges::max_element(node.limits, {}, &LimitUse::share);
    const LimitUse* limit = fullest == node.limits.end() ? nullptr : &*fullest;
    return Cells{node.node,
                 std::to_string(node.ranks),
                 mib(use.mpi_heap, &Amount::now),
                 mib(use.mpi_shared, &Footprint::mapped),
                 mib(use.mpi_shared, &Footprint::resident),
                 mib(use.app_heap, &Amount::now),
                 mib(use.resident),
                 mib(limit, &LimitUse::usage),
                 mib(limit, &LimitUse::limit)};
  };
  return top_section(
      "Nodes, with shared pages once, in MiB",
      table_of({"node"}, {"ranks", "MPI heap", "MPI shared", "resident", "program heap", "all resident",
                          "usage", "limit"}),
      job.nodes, [](const NodeUse& node) { return node.use.resident; }, cells_of, style, most_rows);
}

std::string growth_table(std::span<const RankUse> ranks, const TerminalStyle& style, std::size_t most_rows) {
  std::map<std::pair<GrowthKind, MemorySource>, GrowthRow> rows;
  for (const RankUse& rank : ranks) {
    for (const Growth& growth : rank.growth) {
      GrowthRow& row = rows[{growth.kind, growth.source}];
      if (row.largest == nullptr || growth.bytes > row.largest->bytes) row.largest = &growth;
      row.ranks.emplace_back(growth.bytes, number_of(rank));
    }
  }
  using Row = decltype(rows)::value_type;
  return top_section(
      "Growth after MPI's start-up",
      table_of({"where", "looks like", "rank"}, {"grew MiB", "kept MiB", "time s", "MiB/s"}), rows,
      [](const Row& row) { return std::pair(-static_cast<int>(row.first.first), row.second.largest->bytes); },
      [](const Row& row) { return growth_cells(row.second); }, style, most_rows);
}

std::string timeline_table(const RankUse& rank, const TerminalStyle& style, std::size_t most_rows) {
  const std::size_t points = rank.timeline.size();
  if (points < 2) return "";
  TextTable table = table_of({}, {"time s", "MPI heap", "MPI shared", "program heap", "all resident"});
  const std::size_t rows = std::min(points, std::max<std::size_t>(most_rows, 2));
  for (std::size_t row = 0; row < rows; ++row) {
    const MemoryPoint& point = rank.timeline[row * (points - 1) / (rows - 1)];
    table.add_row({formatted("{:.1f}", point.time_s), mib(point.mpi_heap), mib(point.mpi_shared_mapped),
                   mib(point.app_heap), mib(point.resident)});
  }
  return section(formatted("Over time, {}, in MiB", rank_text(rank)), table, style);
}

std::string jobs_table(std::span<const JobMemory> jobs, const TerminalStyle& style, std::size_t most_rows) {
  const auto cells_of = [](const JobMemory& job) {
    const auto& heap = job.mean.heap;
    const Footprint* shared = part_of(job.mean.mappings, &MappedUse::mpi_shared);
    return Cells{job.run,
                 job.step,
                 job.world_size ? std::to_string(*job.world_size) : "-",
                 job.nodes.empty() ? "-" : std::to_string(job.nodes.size()),
                 heap ? mib(heap->mpi.now) : "-",
                 heap ? mib(heap->mpi.peak) : "-",
                 mib(shared, &Footprint::mapped),
                 mib(shared, &Footprint::resident),
                 heap ? mib(heap->app.now) : "-"};
  };
  return top_section(
      "Jobs, in MiB per rank",
      table_of({"run", "step"},
               {"ranks", "nodes", "MPI heap", "peak", "MPI shared", "resident", "program heap"}),
      jobs, [](const JobMemory& job) { return job.world_size; }, cells_of, style, most_rows);
}

}  // namespace wattline
