#pragma once

#include <cstdint>
#include <exception>
#include <functional>
#include <limits>
#include <span>
#include <vector>

#include "formats/otf2/archive/definitions.hpp"
#include "formats/otf2/archive/reader_handle.hpp"
#include "model/events.hpp"

namespace wattline::formats::otf2 {

/// An event as one location has it. Its subject is a region's reference or, for a launch, the call site.
struct LocalEvent {
  Nanos time = 0;
  std::uint32_t subject = 0;
  EventType type = EventType::begin;
};

/// Gets the values of one metric event, in the order of the metric's members.
using MetricSink =
    std::function<void(Nanos, OTF2_MetricRef, std::span<const OTF2_Type>, const OTF2_MetricValue*)>;

/// Reads one location's events in batches, with its mapping tables and clock offsets applied. Readers share
/// nothing, so each may run on its own thread.
class LocationReader {
 public:
  LocationReader(const Definitions& definitions, const Location& location, MetricSink metrics = {});
  LocationReader(const LocationReader&) = delete;
  LocationReader& operator=(const LocationReader&) = delete;

  /// Replaces `events` with the next ones, in time that never falls. False at the end.
  bool read(std::vector<LocalEvent>& events);
  /// After the end: the location's files are missing, cut or damaged, and only their sound part was read.
  bool damaged() const { return damaged_; }

 private:
  /// What libotf2's callbacks work on.
  struct Receiver {
    const Definitions& definitions;
    bool is_stream = false;
    MetricSink metrics;
    std::vector<LocalEvent> events;
    Nanos now = std::numeric_limits<Nanos>::min();
    std::exception_ptr failure;

    void advance_to(OTF2_TimeStamp tick);
    void add_region(OTF2_TimeStamp tick, OTF2_RegionRef region, EventType type);
    void add_callsite(OTF2_TimeStamp tick, std::uint64_t callsite);
  };

  bool read_local_definitions(const Location& location);
  void register_callbacks();

  Receiver receiver_;
  ReaderHandle reader_;
  OTF2_EvtReader* events_ = nullptr;
  std::uint64_t sound_events_left_ = 0;
  bool damaged_ = false;
};

}  // namespace wattline::formats::otf2
