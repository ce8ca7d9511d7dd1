#include "archive_writer.hpp"

#include <cmath>
#include <stdexcept>
#include <utility>

namespace wattline::test {
namespace {

constexpr OTF2_ParameterRef callsite_parameter = 0;

void check(OTF2_ErrorCode code) {
  if (code != OTF2_SUCCESS) throw std::runtime_error(OTF2_Error_GetDescription(code));
}

std::int64_t ticks(double seconds) {
  return std::llround(seconds * ArchiveWriter::ticks_per_second);
}

OTF2_TimeStamp tick_at(double seconds) {
  return ArchiveWriter::first_tick + ticks(seconds);
}

constexpr OTF2_FlushCallbacks always_flush{
    [](void*, OTF2_FileType, OTF2_LocationRef, void*, bool) -> OTF2_FlushType { return OTF2_FLUSH; },
    nullptr};

}  // namespace

ArchiveWriter::ArchiveWriter(std::filesystem::path folder, std::uint64_t chunk_bytes)
    : folder_(std::move(folder)),
      archive_(OTF2_Archive_Open(folder_.c_str(), "traces", OTF2_FILEMODE_WRITE, chunk_bytes,
                                 OTF2_CHUNK_SIZE_MIN, OTF2_SUBSTRATE_POSIX, OTF2_COMPRESSION_NONE)) {
  check(OTF2_Archive_SetFlushCallbacks(archive_, &always_flush, nullptr));
  check(OTF2_Archive_SetSerialCollectiveCallbacks(archive_));
  check(OTF2_Archive_SetCreator(archive_, "Score-P 9.0"));
  check(OTF2_Archive_OpenEvtFiles(archive_));
  text("");
  tree_node("cluster", "machine", OTF2_UNDEFINED_SYSTEM_TREE_NODE, OTF2_SYSTEM_TREE_DOMAIN_MACHINE);
  after_locations_.emplace_back([name = text("callsite id")](auto* to) {
    check(OTF2_GlobalDefWriter_WriteParameter(to, callsite_parameter, name, OTF2_PARAMETER_TYPE_UINT64));
  });
}

ArchiveWriter::~ArchiveWriter() {
  if (archive_ != nullptr) OTF2_Archive_Close(archive_);
}

OTF2_StringRef ArchiveWriter::text(const std::string& value) {
  strings_.push_back(value);
  return static_cast<OTF2_StringRef>(strings_.size() - 1);
}

OTF2_SystemTreeNodeRef ArchiveWriter::tree_node(const std::string& name, const std::string& kind,
                                                OTF2_SystemTreeNodeRef parent, OTF2_SystemTreeDomain domain) {
  before_locations_.emplace_back(
      [=, self = tree_nodes_, name_text = text(name), kind_text = text(kind)](auto* to) {
        check(OTF2_GlobalDefWriter_WriteSystemTreeNode(to, self, name_text, kind_text, parent));
        check(OTF2_GlobalDefWriter_WriteSystemTreeNodeDomain(to, self, domain));
      });
  return tree_nodes_++;
}

OTF2_SystemTreeNodeRef ArchiveWriter::node(const std::string& name) {
  return tree_node(name, "node", 0, OTF2_SYSTEM_TREE_DOMAIN_SHARED_MEMORY);
}

OTF2_LocationGroupRef ArchiveWriter::process(OTF2_SystemTreeNodeRef node) {
  const auto self = static_cast<OTF2_LocationGroupRef>(group_parents_.size());
  group_parents_[self] = node;
  before_locations_.emplace_back([=](auto* to) {
    check(OTF2_GlobalDefWriter_WriteLocationGroup(to, self, 0, OTF2_LOCATION_GROUP_TYPE_PROCESS, node,
                                                  OTF2_UNDEFINED_LOCATION_GROUP));
  });
  return self;
}

OTF2_LocationRef ArchiveWriter::location(const std::string& name, OTF2_LocationType type,
                                         OTF2_LocationGroupRef group) {
  places_.push_back({text(name), type, group, OTF2_Archive_GetEvtWriter(archive_, places_.size())});
  return places_.size() - 1;
}

OTF2_LocationRef ArchiveWriter::thread(OTF2_LocationGroupRef process) {
  const auto self = location("thread", OTF2_LOCATION_TYPE_CPU_THREAD, process);
  first_threads_.try_emplace(process, self);
  return self;
}

OTF2_LocationRef ArchiveWriter::sampler(OTF2_LocationGroupRef process) {
  return location("", OTF2_LOCATION_TYPE_METRIC, process);
}

OTF2_LocationRef ArchiveWriter::stream(OTF2_LocationGroupRef process, int device, const std::string& model) {
  const auto parent = tree_node(std::to_string(device), "Device", group_parents_.at(process),
                                OTF2_SYSTEM_TREE_DOMAIN_ACCELERATOR_DEVICE);
  const auto context = static_cast<OTF2_LocationGroupRef>(group_parents_.size());
  group_parents_[context] = parent;
  before_locations_.emplace_back([=, key = text("Device name"), name = text(model)](auto* to) {
    check(OTF2_GlobalDefWriter_WriteSystemTreeNodeProperty(to, parent, key, OTF2_TYPE_STRING,
                                                           {.stringRef = name}));
    check(OTF2_GlobalDefWriter_WriteLocationGroup(to, context, 0, OTF2_LOCATION_GROUP_TYPE_ACCELERATOR,
                                                  parent, process));
  });
  return location("stream", OTF2_LOCATION_TYPE_ACCELERATOR_STREAM, context);
}

OTF2_RegionRef ArchiveWriter::region(const std::string& name, OTF2_Paradigm paradigm, OTF2_RegionRole role) {
  after_locations_.emplace_back([=, self = regions_, name_text = text(name)](auto* to) {
    check(OTF2_GlobalDefWriter_WriteRegion(to, self, name_text, name_text, 0, role, paradigm,
                                           OTF2_REGION_FLAG_NONE, 0, 0, 0));
  });
  return regions_++;
}

OTF2_MetricRef ArchiveWriter::metric(const std::vector<MetricDeclaration>& members) {
  std::vector<OTF2_MetricMemberRef> references;
  for (const auto& member : members) {
    after_locations_.emplace_back([member, self = members_, name = text(member.name),
                                   description = text(member.description),
                                   unit = text(member.unit)](auto* to) {
      check(OTF2_GlobalDefWriter_WriteMetricMember(to, self, name, description, OTF2_METRIC_TYPE_OTHER,
                                                   member.mode, OTF2_TYPE_DOUBLE, member.base,
                                                   member.exponent, unit));
    });
    references.push_back(members_++);
  }
  after_locations_.emplace_back([references, self = metrics_](auto* to) {
    check(OTF2_GlobalDefWriter_WriteMetricClass(to, self, static_cast<std::uint8_t>(references.size()),
                                                references.data(), OTF2_METRIC_ASYNCHRONOUS,
                                                OTF2_RECORDER_KIND_ABSTRACT));
  });
  return metrics_++;
}

OTF2_MetricRef ArchiveWriter::instance(OTF2_MetricRef metric, OTF2_LocationRef recorder,
                                       OTF2_SystemTreeNodeRef scope) {
  after_locations_.emplace_back([=, self = metrics_](auto* to) {
    check(OTF2_GlobalDefWriter_WriteMetricInstance(to, self, metric, recorder, OTF2_SCOPE_SYSTEM_TREE_NODE,
                                                   scope));
  });
  return metrics_++;
}

void ArchiveWriter::enter(OTF2_LocationRef location, double time, OTF2_RegionRef region) {
  check(OTF2_EvtWriter_Enter(places_.at(location).events, nullptr, tick_at(time), region));
}

void ArchiveWriter::leave(OTF2_LocationRef location, double time, OTF2_RegionRef region) {
  check(OTF2_EvtWriter_Leave(places_.at(location).events, nullptr, tick_at(time), region));
}

void ArchiveWriter::call(OTF2_LocationRef location, double start, double end, OTF2_RegionRef region) {
  enter(location, start, region);
  leave(location, end, region);
}

void ArchiveWriter::callsite(OTF2_LocationRef location, double time, std::uint64_t id) {
  check(OTF2_EvtWriter_ParameterUnsignedInt(places_.at(location).events, nullptr, tick_at(time),
                                            callsite_parameter, id));
}

void ArchiveWriter::sample(OTF2_LocationRef location, double time, OTF2_MetricRef metric,
                           const std::vector<double>& values) {
  const std::vector<OTF2_Type> types(values.size(), OTF2_TYPE_DOUBLE);
  std::vector<OTF2_MetricValue> typed(values.size());
  for (std::size_t index = 0; index < values.size(); ++index) typed[index].floating_point = values[index];
  check(OTF2_EvtWriter_Metric(places_.at(location).events, nullptr, tick_at(time), metric,
                              static_cast<std::uint8_t>(values.size()), types.data(), typed.data()));
}

void ArchiveWriter::localise(OTF2_LocationRef location, std::vector<std::uint64_t> regions, double seconds) {
  places_.at(location).region_map = std::move(regions);
  places_.at(location).clock_offset_s = seconds;
}

void ArchiveWriter::write_local_definitions() {
  check(OTF2_Archive_OpenDefFiles(archive_));
  for (OTF2_LocationRef self = 0; const auto& place : places_) {
    OTF2_DefWriter* writer = OTF2_Archive_GetDefWriter(archive_, self++);
    if (!place.region_map.empty()) {
      OTF2_IdMap* map =
          OTF2_IdMap_CreateFromUint64Array(place.region_map.size(), place.region_map.data(), false);
      check(OTF2_DefWriter_WriteMappingTable(writer, OTF2_MAPPING_REGION, map));
      OTF2_IdMap_Free(map);
    }
    for (const double time : {0, 1000}) {
      check(OTF2_DefWriter_WriteClockOffset(writer, tick_at(time), ticks(place.clock_offset_s), 0));
    }
    check(OTF2_Archive_CloseDefWriter(archive_, writer));
  }
  check(OTF2_Archive_CloseDefFiles(archive_));
}

std::filesystem::path ArchiveWriter::finish() {
  write_local_definitions();
  OTF2_GlobalDefWriter* to = OTF2_Archive_GetGlobalDefWriter(archive_);
  check(OTF2_GlobalDefWriter_WriteClockProperties(to, ticks_per_second, first_tick, 0,
                                                  OTF2_UNDEFINED_TIMESTAMP));
  for (OTF2_StringRef self = 0; const auto& value : strings_)
    check(OTF2_GlobalDefWriter_WriteString(to, self++, value.c_str()));
  for (const auto& write : before_locations_) write(to);
  for (OTF2_LocationRef self = 0; const auto& place : places_) {
    std::uint64_t events = 0;
    check(OTF2_EvtWriter_GetNumberOfEvents(place.events, &events));
    check(OTF2_Archive_CloseEvtWriter(archive_, place.events));
    check(OTF2_GlobalDefWriter_WriteLocation(to, self++, place.name, place.type, events, place.group));
  }
  for (const auto& write : after_locations_) write(to);
  std::vector<std::uint64_t> ranks;
  ranks.reserve(first_threads_.size());
  for (const auto& [group, first] : first_threads_) ranks.push_back(first);
  check(OTF2_GlobalDefWriter_WriteGroup(to, 0, 0, OTF2_GROUP_TYPE_COMM_LOCATIONS, OTF2_PARADIGM_MPI,
                                        OTF2_GROUP_FLAG_NONE, static_cast<std::uint32_t>(ranks.size()),
                                        ranks.data()));
  check(OTF2_Archive_CloseEvtFiles(archive_));
  check(OTF2_Archive_Close(std::exchange(archive_, nullptr)));
  return folder_ / "traces.otf2";
}

}  // namespace wattline::test
