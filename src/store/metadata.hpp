#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "model/recording.hpp"

// The chunks that are rare and small are JSON, so that later releases can add fields.
// Every `decode_*` throws `MalformedChunk` for a payload that it cannot read.
namespace wattline {

struct StoredProvenance {
  int format_version = 0;
  Provenance provenance;
};

struct StoredLanes {
  LaneIndex first = 0;
  std::vector<Lane> lanes;
};

struct ProgramEnd {
  Nanos time = 0;
  std::optional<int> exit_status;
};

/// What happened since the last notes.
struct Notes {
  std::vector<Nanos> starts;
  std::vector<ProgramEnd> ends;
  std::vector<std::pair<ChannelIndex, ReadFailure>> failures;
  Warnings warnings;
  std::uint64_t dropped_events = 0;
  bool complete = false;
  std::vector<StoredLanes> revised_lanes;
  std::optional<Nanos> traced_from;
  std::optional<Nanos> traced_until;

  bool empty() const;
};

std::string encode_provenance(const Provenance& provenance);
StoredProvenance decode_provenance(std::string_view payload);

std::string encode_inventory(const Inventory& inventory);
Inventory decode_inventory(std::string_view payload);

std::string encode_lanes(const StoredLanes& stored);
StoredLanes decode_lanes(std::string_view payload);

std::string encode_notes(const Notes& notes);
Notes decode_notes(std::string_view payload);

}  // namespace wattline
