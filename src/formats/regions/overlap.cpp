#include "formats/regions/overlap.hpp"

#include <algorithm>
#include <cstdlib>

#include "base/error.hpp"
#include "base/formatted.hpp"
#include "formats/import.hpp"
#include "formats/text/dates.hpp"

namespace wattline::formats {
namespace {

constexpr Nanos hour = 3600 * second;

void widen(std::optional<Interval>& span, Interval part) {
  span = span ? Interval{std::min(span->start, part.start), std::max(span->end, part.end)} : part;
}

Nanos shared_time(Interval one, Interval other) {
  return std::min(one.end, other.end) - std::max(one.start, other.start);
}

/// The shift of the regions, by a difference between time zones, that brings most of them among the readings.
std::optional<Nanos> zone_shift(Interval regions, Interval readings) {
  std::optional<Nanos> best;
  Nanos most_shared = -1;
  for (const Nanos step : {hour, hour / 2, hour / 4}) {
    for (Nanos size = step; size <= 26 * hour; size += step) {
      for (const Nanos shift : {size, -size}) {
        const Nanos shared = shared_time({regions.start + shift, regions.end + shift}, readings);
        if (shared > most_shared) best = shift;
        most_shared = std::max(most_shared, shared);
      }
    }
  }
  return best;
}

std::string remedy_for(Interval regions, Interval readings, const SpansOrigin& origin,
                       const Recording& recording) {
  const auto regions_offset = origin.assumed_offset;
  const auto& properties = recording.provenance.properties;
  const auto stated = properties.find(assumed_offset_property);
  const auto log_offset = stated == properties.end() ? std::nullopt : parse_utc_offset(stated->second);
  const auto shift = zone_shift(regions, readings);
  // The flag moves whichever side has dates without a zone, so it helps only where just one has.
  if (shift && log_offset.has_value() != regions_offset.has_value()) {
    const Nanos offset = log_offset ? *log_offset + *shift : regions_offset.value_or(0) - *shift;
    if (std::abs(offset) <= 14 * hour)
      return "they would meet with --utc-offset " + format_utc_offset(offset);
  }
  if (origin.is_trace)
    return "check that both are of the same run, or place the trace with --trace-start or --trace-zero";
  if (shift && recording.unix_offset)
    return "they seem to be in different time zones: add the zone to the dates";
  return recording.unix_offset == 0
             ? "give the regions in Unix seconds or as dates, and check that they are of this log"
             : "check that both files are of the same run and use the same clock";
}

std::string describe(Interval span, const Recording& recording) {
  constexpr Nanos year = hour * 24 * 365;
  const Nanos offset = recording.unix_offset.value_or(0);
  if (recording.unix_offset && span.start + offset > year) {
    return formatted("{} to {}", format_utc(span.start + offset), format_utc(span.end + offset));
  }
  return formatted("{:.3f} s to {:.3f} s", to_seconds(span.start), to_seconds(span.end));
}

}  // namespace

std::optional<Interval> span_of_readings(const Inventory& inventory) {
  std::optional<Interval> span;
  for (const auto& channel : inventory.channels) {
    if (!channel.readings.empty()) widen(span, {channel.readings.front().time, channel.readings.back().time});
  }
  return span;
}

void check_overlap(std::span<const Interval> spans, const SpansOrigin& origin, Recording& recording) {
  const auto readings = span_of_readings(recording.inventory);
  if (!readings || spans.empty()) return;
  std::optional<Interval> regions;
  std::size_t outside = 0;
  for (const Interval span : spans) {
    widen(regions, span);
    const Nanos shared = shared_time(span, *readings);
    outside += shared < 0 || (shared == 0 && span.length() > 0) ? 1 : 0;
  }
  if (outside == spans.size()) {
    throw Error::in_file(
        origin.file,
        formatted("the {} ({}) lie outside the readings ({})", origin.is_trace ? "events" : "regions",
                  describe(*regions, recording), describe(*readings, recording)),
        remedy_for(*regions, *readings, origin, recording));
  }
  if (outside > 0) {
    recording.warnings.push_back(
        {"regions-outside",
         formatted("{}: {} of {} {} lie outside the readings ({}), so their energy is missing", origin.file,
                   outside, spans.size(), origin.is_trace ? "events" : "rows",
                   describe(*readings, recording))});
  }
}

void warn_if_zone_is_open(Interval dated, Recording& recording) {
  const auto& properties = recording.provenance.properties;
  const auto assumed = properties.find(assumed_offset_property);
  const auto readings = span_of_readings(recording.inventory);
  if (assumed == properties.end() || !readings) return;
  if (dated.start - hour < readings->start && dated.end + hour > readings->end) return;
  recording.warnings.push_back(
      {"assumed-zone",
       formatted("the log's dates name no zone and are taken as local time ({}), but it is so long "
                 "that the trace would meet it in another zone too; --utc-offset settles it",
                 assumed->second)});
}

}  // namespace wattline::formats
