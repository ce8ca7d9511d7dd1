#pragma once

#include <otf2/otf2.h>

#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <string>
#include <vector>

namespace wattline::test {

struct MetricDeclaration {
  std::string name;
  // The defaults are what Score-P's asynchronous PAPI plugins declare for everything.
  std::string unit = "#";
  OTF2_MetricMode mode = OTF2_METRIC_ACCUMULATED_START;
  std::int64_t exponent = 0;
  OTF2_Base base = OTF2_BASE_DECIMAL;
  std::string description;
};

/// Writes an OTF2 archive in the shape that Score-P gives it. Times are seconds since the start of the trace.
class ArchiveWriter {
 public:
  static constexpr std::uint64_t ticks_per_second = 2'500'000'000;
  static constexpr std::uint64_t first_tick = 6'000'000'000'000'000;

  explicit ArchiveWriter(std::filesystem::path folder, std::uint64_t chunk_bytes = OTF2_CHUNK_SIZE_MIN);
  ArchiveWriter(const ArchiveWriter&) = delete;
  ArchiveWriter& operator=(const ArchiveWriter&) = delete;
  ~ArchiveWriter();

  OTF2_SystemTreeNodeRef node(const std::string& name);
  OTF2_LocationGroupRef process(OTF2_SystemTreeNodeRef node);
  /// The first thread of each process stands for the next MPI rank.
  OTF2_LocationRef thread(OTF2_LocationGroupRef process);
  OTF2_LocationRef sampler(OTF2_LocationGroupRef process);
  OTF2_LocationRef stream(OTF2_LocationGroupRef process, int device, const std::string& model);
  OTF2_RegionRef region(const std::string& name, OTF2_Paradigm paradigm = OTF2_PARADIGM_COMPILER,
                        OTF2_RegionRole role = OTF2_REGION_ROLE_FUNCTION);
  OTF2_MetricRef metric(const std::vector<MetricDeclaration>& members);
  OTF2_MetricRef instance(OTF2_MetricRef metric, OTF2_LocationRef recorder, OTF2_SystemTreeNodeRef scope);

  void enter(OTF2_LocationRef location, double time, OTF2_RegionRef region);
  void leave(OTF2_LocationRef location, double time, OTF2_RegionRef region);
  void call(OTF2_LocationRef location, double start, double end, OTF2_RegionRef region);
  void callsite(OTF2_LocationRef location, double time, std::uint64_t id);
  void sample(OTF2_LocationRef location, double time, OTF2_MetricRef metric,
              const std::vector<double>& values);
  /// The location's events call region `regions[n]` by the number n, and its clock is `seconds` behind.
  void localise(OTF2_LocationRef location, std::vector<std::uint64_t> regions, double seconds);

  /// Gives the anchor file.
  std::filesystem::path finish();

 private:
  struct Place {
    OTF2_StringRef name = 0;
    OTF2_LocationType type = OTF2_LOCATION_TYPE_CPU_THREAD;
    OTF2_LocationGroupRef group = 0;
    OTF2_EvtWriter* events = nullptr;
    std::vector<std::uint64_t> region_map;
    double clock_offset_s = 0;
  };
  using Definition = std::function<void(OTF2_GlobalDefWriter*)>;

  OTF2_StringRef text(const std::string& value);
  OTF2_SystemTreeNodeRef tree_node(const std::string& name, const std::string& kind,
                                   OTF2_SystemTreeNodeRef parent, OTF2_SystemTreeDomain domain);
  OTF2_LocationRef location(const std::string& name, OTF2_LocationType type, OTF2_LocationGroupRef group);
  void write_local_definitions();

  std::filesystem::path folder_;
  OTF2_Archive* archive_;
  std::vector<std::string> strings_;
  std::vector<Definition> before_locations_;
  std::vector<Definition> after_locations_;
  std::vector<Place> places_;
  std::map<OTF2_LocationGroupRef, OTF2_SystemTreeNodeRef> group_parents_;
  std::map<OTF2_LocationGroupRef, OTF2_LocationRef> first_threads_;
  std::uint32_t tree_nodes_ = 0;
  std::uint32_t regions_ = 0;
  std::uint32_t members_ = 0;
  std::uint32_t metrics_ = 0;
};

}  // namespace wattline::test
