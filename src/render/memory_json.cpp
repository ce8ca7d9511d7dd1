#include "render/memory_json.hpp"

#include <array>
#include <cmath>

#include "render/json_document.hpp"

namespace wattline {
namespace {

Json whole(std::optional<double> value) {
  return value ? Json(std::llround(std::clamp(*value, -9e18, 9e18))) : Json(nullptr);
}

template <typename Owner>
Json whole(const std::optional<Owner>& owner, double Owner::* figure) {
  return owner ? whole((*owner).*figure) : Json(nullptr);
}

template <typename Owner, typename Part>
std::optional<Part> part_of(const std::optional<Owner>& owner, Part Owner::* part) {
  return owner ? std::optional((*owner).*part) : std::nullopt;
}

/// Looking a key up in an ordered object takes time by its size, and these keys differ already.
template <typename Value>
Json by_name(const std::map<std::string, Value>& values, auto convert) {
  Json::object_t object;
  object.reserve(values.size());
  for (const auto& [name, value] : values) object.emplace_back(valid_utf8(name), convert(value));
  return object;
}

Json sizes_json(const SizesByName& sizes) {
  return by_name(sizes, [](double bytes) { return whole(bytes); });
}

Json heap_json(const std::optional<Amount>& heap) {
  return {{"heap_bytes", whole(heap, &Amount::now)}, {"heap_peak_bytes", whole(heap, &Amount::peak)}};
}

Json owner_json(const std::optional<Amount>& heap, const std::optional<Footprint>& shared) {
  Json owner = heap_json(heap);
  owner["shared_mapped_bytes"] = whole(shared, &Footprint::mapped);
  owner["shared_resident_bytes"] = whole(shared, &Footprint::resident);
  return owner;
}

Json footprint_json(const std::optional<Footprint>& size) {
  if (!size) return nullptr;
  return {{"mapped_bytes", whole(size->mapped)}, {"resident_bytes", whole(size->resident)}};
}

void add_use(Json& object, const MemoryUse& use) {
  const std::optional<HeapUse>& heap = use.heap;
  const std::optional<MappedUse>& mappings = use.mappings;
  Json mpi = owner_json(part_of(heap, &HeapUse::mpi), part_of(mappings, &MappedUse::mpi_shared));
  mpi["by_call"] = heap ? by_name(heap->by_call, heap_json) : Json(nullptr);
  mpi["by_library"] = heap ? by_name(heap->by_library, heap_json) : Json(nullptr);
  mpi["heap_calls"] = heap ? sizes_json(heap->mpi_heap_calls) : Json(nullptr);
  mpi["shared_made_bytes"] = sizes_json(use.shared_made);
  mpi["variables"] = by_name(
      use.variables, [](const Amount& value) { return Json{{"value", value.now}, {"peak", value.peak}}; });
  object["mpi"] = std::move(mpi);
  object["app"] = owner_json(part_of(heap, &HeapUse::app), part_of(mappings, &MappedUse::app_shared));
  object["anonymous"] = footprint_json(part_of(mappings, &MappedUse::anonymous));
  object["anonymous_from_init"] = footprint_json(mappings ? mappings->anonymous_from_init : std::nullopt);
  object["stack"] = footprint_json(part_of(mappings, &MappedUse::stack));
  object["files"] = footprint_json(part_of(mappings, &MappedUse::files));
  object["wattline"] = footprint_json(part_of(mappings, &MappedUse::wattline));
  object["resident_bytes"] = mappings ? whole(mappings->resident()) : Json(nullptr);
  object["resident_peak_bytes"] = whole(use.resident_peak);
  const auto reconciliation = mappings ? mappings->reconciliation : std::nullopt;
  object["heap_not_resident_bytes"] = whole(reconciliation, &Reconciliation::heap_not_resident);
  object["unexplained_bytes"] = whole(reconciliation, &Reconciliation::unexplained);
}

Json joint_json(const JointUse& use) {
  return {{"mpi", owner_json(use.mpi_heap, use.mpi_shared)},
          {"app", owner_json(use.app_heap, use.app_shared)},
          {"resident_bytes", whole(use.resident)}};
}

Json source_json(const MemorySource& source) {
  if (source.is_unowned) return {{"owner", nullptr}, {"call", nullptr}, {"memory", "resident"}};
  return {{"owner", source.call.empty() ? "app" : "mpi"},
          {"call", text_or_null(source.call)},
          {"memory", source.is_shared ? "shared" : "heap"}};
}

Json growth_json(const Growth& growth) {
  Json object = source_json(growth.source);
  object.update({{"kind", name_of(growth.kind)},
                 {"growth_bytes", whole(growth.bytes)},
                 {"kept_bytes", whole(growth.kept_bytes)},
                 {"from_s", growth.from_s},
                 {"to_s", growth.to_s},
                 {"bytes_per_s", whole(growth.bytes_per_s)}});
  return object;
}

Json point_json(const MemoryPoint& point) {
  Json object{{"time_s", point.time_s},
              {"mpi_heap_bytes", whole(point.mpi_heap)},
              {"app_heap_bytes", whole(point.app_heap)},
              {"mpi_shared_mapped_bytes", whole(point.mpi_shared_mapped)},
              {"resident_bytes", whole(point.resident)}};
  if (!point.by_call.empty()) object["by_call_bytes"] = sizes_json(point.by_call);
  if (!point.by_library.empty()) object["by_library_bytes"] = sizes_json(point.by_library);
  return object;
}

Json rank_json(const RankUse& rank) {
  constexpr std::array states{"finalized", "gone", "unknown"};
  Json object{{"rank", or_null(rank.rank)},
              {"node", text_or_null(rank.node)},
              {"state", states.at(static_cast<std::size_t>(rank.state))},
              {"open_call", text_or_null(rank.open_call)},
              {"time_s", rank.time_s},
              {"mappings_time_s", or_null(rank.mappings_time_s)}};
  add_use(object, rank.use);
  object["growth"] = array_of(rank.growth, growth_json);
  object["timeline"] = array_of(rank.timeline, point_json);
  return object;
}

Json limit_json(const LimitUse& limit) {
  return {{"cgroup", text_or_null(limit.group)},
          {"limit_bytes", whole(limit.limit)},
          {"usage_bytes", whole(limit.usage)},
          {"peak_usage_bytes", whole(limit.peak_usage)},
          {"oom_kills", whole(limit.oom_kills)}};
}

Json node_json(const NodeUse& node) {
  Json object{{"node", text_or_null(node.node)}, {"ranks", node.ranks}};
  object.update(joint_json(node.use));
  object["limits"] = array_of(node.limits, limit_json);
  return object;
}

Json early_end_json(const JobMemory& job) {
  if (!job.early_end) return nullptr;
  const EarlyEnd& end = *job.early_end;
  const RankUse& rank = job.ranks[end.rank];
  Json grew;
  if (end.grew) {
    grew = source_json(end.grew->source);
    grew.update({{"held_bytes", whole(end.grew->bytes)},
                 {"late_bytes", whole(end.grew->late_bytes)},
                 {"late_s", end.grew->late_s}});
  }
  return {
      {"rank", or_null(rank.rank)},
      {"node", text_or_null(rank.node)},
      {"open_call", text_or_null(rank.open_call)},
      {"grew", grew},
      {"limit", end.limit ? limit_json(*end.limit) : Json(nullptr)},
      {"largest_rank", or_null(job.ranks[end.largest].rank)},
      {"first_rank_to_end", end.first_to_end ? or_null(job.ranks[*end.first_to_end].rank) : Json(nullptr)},
      {"fullest_node", text_or_null(end.fullest_node)},
      {"unfinished_ranks", end.unfinished_ranks}};
}

Json job_json(const JobMemory& job) {
  Json mean = Json::object();
  add_use(mean, job.mean);
  Json object{{"run", valid_utf8(job.run)},
              {"step", text_or_null(job.step)},
              {"command", array_of(job.command, valid_utf8)},
              {"world_size", or_null(job.world_size)},
              {"early_end", early_end_json(job)},
              {"mean", std::move(mean)},
              {"total", joint_json(job.total)},
              {"nodes", array_of(job.nodes, node_json)}};
  object["ranks"] = array_of(job.ranks, rank_json);
  return object;
}

Json estimate_json(const std::optional<Estimate>& bytes, const char* key) {
  return {{key, whole(bytes, &Estimate::value)},
          {"low_bytes", whole(bytes, &Estimate::low)},
          {"high_bytes", whole(bytes, &Estimate::high)}};
}

Json forecast_json(const Forecast& forecast) {
  Json object{{"ranks", forecast.ranks}, {"ranks_per_node", whole(forecast.ranks_per_node)}};
  object.update(estimate_json(forecast.per_rank, "bytes_per_rank"));
  object["heap"] = estimate_json(forecast.heap, "bytes_per_rank");
  object["shared_mapped"] = estimate_json(forecast.shared_mapped, "bytes_per_rank");
  object["node"] = estimate_json(forecast.per_node, "bytes_per_node");
  return object;
}

Json law_json(const Law& law) {
  const auto term_json = [](const Term& term) {
    return Json{{"shape", name_of(term.shape)}, {"cause", name_of(term.cause)}, {"factor_bytes", term.bytes}};
  };
  return {{"constant_bytes", whole(law.constant)}, {"terms", array_of(law.terms, term_json)}};
}

Json laws_json(const MemoryLaws& laws) {
  const auto measured_json = [](const Measured& point) {
    return Json{{"ranks", whole(point.size.ranks)},
                {"ranks_per_node", point.size.per_node},
                {"bytes_per_rank", whole(point.bytes)}};
  };
  return {{"heap", law_json(laws.heap)},
          {"shared_mapped", law_json(laws.shared_mapped)},
          {"separates_causes", laws.separates_causes},
          {"points", array_of(laws.points, measured_json)}};
}

Json capacity_json(const Capacity& capacity) {
  return {{"node_memory_bytes", whole(capacity.node_memory)},
          {"ranks_per_node", or_null(capacity.ranks_per_node)},
          {"app_bytes_per_rank", whole(capacity.program_per_rank)},
          {"most_ranks", or_null(capacity.most_ranks)},
          {"low_ranks", or_null(capacity.low_ranks)},
          {"high_ranks", or_null(capacity.high_ranks)}};
}

}  // namespace

std::string render_memory_json(const MemoryReport& report) {
  const Scaling& scaling = report.scaling;
  Json body{{"forecast", scaling.forecast ? forecast_json(*scaling.forecast) : Json(nullptr)},
            {"law", scaling.laws ? laws_json(*scaling.laws) : Json(nullptr)},
            {"capacity", scaling.capacity ? capacity_json(*scaling.capacity) : Json(nullptr)}};
  body["runs"] = array_of(report.jobs, job_json);
  return json_document("wattline.memory/1", body, report.warnings);
}

}  // namespace wattline
