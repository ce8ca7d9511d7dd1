#include "store/metadata.hpp"

#include "model/stored_fields.hpp"
#include "store/bytes.hpp"
#include "store/chunk.hpp"

namespace wattline {

void list_fields(const auto& field, Is<StoredProvenance> auto& stored) {
  field("format_version", stored.format_version);
  list_fields(field, stored.provenance);
}

void list_fields(const auto& field, Is<StoredLanes> auto& stored) {
  field("first", stored.first);
  field("lanes", stored.lanes);
}

void list_fields(const auto& field, Is<ProgramEnd> auto& end) {
  field("time_ns", end.time);
  field("exit_status", end.exit_status);
}

void list_fields(const auto& field, Is<std::pair<ChannelIndex, ReadFailure>> auto& failure) {
  field("channel", failure.first);
  field("first_ns", failure.second.when.start);
  field("last_ns", failure.second.when.end);
  field("count", failure.second.count);
  field("reason", failure.second.reason);
}

void list_fields(const auto& field, Is<Notes> auto& notes) {
  field("starts_ns", notes.starts);
  field("ends", notes.ends);
  field("failures", notes.failures);
  field("warnings", notes.warnings);
  field("dropped_events", notes.dropped_events);
  field("complete", notes.complete);
  field("revised_lanes", notes.revised_lanes);
  field("traced_from_ns", notes.traced_from);
  field("traced_until_ns", notes.traced_until);
}

namespace {

template <typename Value>
Value decode(std::string_view payload) {
  auto value = parse_fields<Value>(payload);
  if (!value) throw MalformedChunk();
  return std::move(*value);
}

}  // namespace

bool Notes::empty() const {
  return starts.empty() && ends.empty() && failures.empty() && warnings.empty() && dropped_events == 0 &&
         !complete && revised_lanes.empty() && !traced_from && !traced_until;
}

std::string encode_provenance(const Provenance& provenance) {
  return fields_to_json(StoredProvenance{run_format_version, provenance}).dump();
}
StoredProvenance decode_provenance(std::string_view payload) {
  return decode<StoredProvenance>(payload);
}

std::string encode_inventory(const Inventory& inventory) {
  return fields_to_json(inventory).dump();
}
Inventory decode_inventory(std::string_view payload) {
  return decode<Inventory>(payload);
}

std::string encode_lanes(const StoredLanes& stored) {
  return fields_to_json(stored).dump();
}
StoredLanes decode_lanes(std::string_view payload) {
  return decode<StoredLanes>(payload);
}

std::string encode_notes(const Notes& notes) {
  return fields_to_json(notes).dump();
}
Notes decode_notes(std::string_view payload) {
  return decode<Notes>(payload);
}

}  // namespace wattline
