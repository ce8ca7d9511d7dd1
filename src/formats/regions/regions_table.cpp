#include "formats/regions/regions_table.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <utility>

#include "base/formatted.hpp"
#include "formats/limits.hpp"
#include "formats/regions/device_names.hpp"
#include "formats/regions/overlap.hpp"
#include "formats/regions/region_rows.hpp"
#include "formats/table/time_reader.hpp"
#include "formats/text/characters.hpp"

namespace wattline::formats {
namespace {

struct RegionColumns {
  std::size_t name = 0;
  std::size_t start = 0;
  std::size_t end = 0;
  std::optional<std::size_t> device;
  std::optional<std::size_t> rank;
};

std::optional<RegionColumns> find_columns(const Header& header) {
  const auto name = header.find({"name", "region"});
  const auto start = header.find({"start", "start_time", "begin"});
  const auto end = header.find({"end", "end_time", "stop"});
  if (!name || !start || !end) return std::nullopt;
  return RegionColumns{*name, *start, *end, header.find({"device", "gpu"}), header.find({"rank"})};
}

/// Finds the devices that rows name.
class DeviceFinder {
 public:
  explicit DeviceFinder(Inventory& inventory) : inventory_(inventory) {}

  const std::string& id_for(std::string_view text, const TableReader& table) {
    auto known = ids_.find(text);
    if (known == ids_.end()) known = ids_.emplace(text, look_up(text, table)).first;
    return known->second;
  }

 private:
  std::string look_up(std::string_view text, const TableReader& table) {
    auto& devices = inventory_.devices;
    if (const Device* device = device_called(devices, text)) return device->id;
    if (ids_.empty() && is_one_bare_meter(inventory_)) {
      devices.push_back({.id = std::string(text), .meter = inventory_.meters.front().id});
      return devices.front().id;
    }
    if (ids_.empty() && devices.size() == 1 && is_unnamed(devices.front())) return devices.front().id;
    std::vector<std::string> names;
    names.reserve(devices.size());
    for (const auto& device : devices)
      names.push_back(excerpt(device.meter.empty() ? device.id : device.meter));
    throw table.error(formatted("the device {} is not among the readings", excerpt(text)),
                      names.empty() ? "they are of no device, so leave the cell empty"
                                    : "leave the cell empty or use one of " + join(names, ", "));
  }

  /// The one GPU of a log that does not say which it is.
  static bool is_unnamed(const Device& device) {
    return !device.vendor.empty() && !device.index && device.uuid.empty() && device.pci_address.empty() &&
           device.aliases.empty();
  }

  Inventory& inventory_;
  std::map<std::string, std::string, std::less<>> ids_;
};

class RegionsReader {
 public:
  RegionsReader(TableReader& table, const ImportOptions& options, Recording& recording)
      : table_(table),
        columns_(find_columns(table.header()).value_or(RegionColumns{})),
        times_(table, options.utc_offset, second),
        devices_(recording.inventory),
        recording_(recording) {}

  Timeline read() {
    std::vector<RegionRow> rows;
    while (table_.next()) rows.push_back(read_row());
    if (rows.empty()) throw Error::in_file(table_.file(), "has a header but no whole row", "add the regions");
    if (ends_in_column_sums(rows)) {
      throw table_.error("the last row holds the sums of the columns, not a region", "remove it");
    }
    table_.finish(recording_.warnings);
    times_.finish(recording_.warnings);
    std::vector<Interval> spans;
    spans.reserve(rows.size());
    for (const RegionRow& row : rows) spans.push_back(row.when);
    check_overlap(spans, {table_.file(), times_.dates().assumed_offset()}, recording_);
    return lay_out_rows(std::move(activities_), std::move(rows));
  }

 private:
  bool ends_in_column_sums(const std::vector<RegionRow>& rows) const {
    double starts = 0;
    double ends = 0;
    for (const auto& row : std::span(rows).first(rows.size() - 1)) {
      starts += to_seconds(row.when.start);
      ends += to_seconds(row.when.end);
    }
    const Interval last = rows.back().when;
    const double mismatch = std::abs(starts - to_seconds(last.start)) + std::abs(ends - to_seconds(last.end));
    return rows.size() > 2 && starts > 0 && mismatch < 1e-6 &&
           to_lower(activities_[rows.back().activity].name) == "total";
  }

  RegionRow read_row() {
    if (table_.width() > table_.header().columns.size()) {
      throw table_.error("the row has more cells than the header", "quote cells that contain the separator");
    }
    RegionRow row{.when = {read_time(columns_.start), read_time(columns_.end)}};
    if (row.when.end < row.when.start) {
      throw table_.error("the region ends before it starts", "give its end as a time, not as a duration");
    }
    row.activity = activity_named(table_.cell(columns_.name));
    if (const auto device = optional_cell(columns_.device); !device.empty())
      row.device = devices_.id_for(device, table_);
    if (const auto text = optional_cell(columns_.rank); !text.empty()) {
      // pandas writes "3.0" in a column that has empty cells.
      const auto rank = parse_integer(text.ends_with(".0") ? text.substr(0, text.size() - 2) : text);
      if (!rank || *rank < 0 || *rank > std::numeric_limits<int>::max()) {
        throw table_.error(excerpt(text) + " is not a rank",
                           "give a whole number from 0, or leave the cell empty");
      }
      row.rank = static_cast<int>(*rank);
    }
    return row;
  }

  std::string_view optional_cell(std::optional<std::size_t> column) const {
    return column ? table_.cell(*column) : "";
  }

  ActivityIndex activity_named(std::string_view name) {
    if (name.empty()) throw table_.error("the region has no name", "fill in the name column");
    auto known = indices_.find(name);
    if (known == indices_.end()) {
      if (activities_.size() == limits::most_names) {
        throw table_.error(formatted("there are more than {} different names", limits::most_names),
                           "give calls of one region the same name");
      }
      known = indices_.emplace(name, static_cast<ActivityIndex>(activities_.size())).first;
      activities_.push_back({std::string(name), ActivityKind::region});
    }
    return known->second;
  }

  /// On the recording's axis.
  Nanos read_time(std::size_t column) {
    const auto time = times_.read(column);
    if (!time) {
      table_.refuse_new_header();
      throw table_.error(excerpt(table_.cell(column)) + " is not a time", time_forms);
    }
    const bool is_date = contains(table_.cell(column), ":");
    if (is_date && !recording_.unix_offset) {
      throw table_.error("the regions have dates, but the readings have none",
                         "give seconds on the log's own axis");
    }
    if (recording_.unix_offset && (is_date || *time >= earliest_unix_time))
      return *time - *recording_.unix_offset;
    // A recorded run is on the monotonic clock, whose zero means nothing to people.
    return recording_.unix_offset.value_or(0) != 0 ? *time + recording_.start.value_or(0) : *time;
  }

  TableReader& table_;
  RegionColumns columns_;
  TimeReader times_;
  DeviceFinder devices_;
  Recording& recording_;
  std::vector<Activity> activities_;
  std::map<std::string, ActivityIndex, std::less<>> indices_;
};

}  // namespace

bool read_regions_table(LineReader& lines, const ImportOptions& options, Recording& recording) {
  auto layout =
      find_table(lines, [](const Header& header) { return find_columns(header).has_value(); }, options.table);
  if (!layout) return false;
  if (!recording.timed) {
    throw Error::in_file(lines.file(), "regions cannot be placed on a log without times",
                         "give the time between its rows with --interval");
  }
  TableReader table(lines, std::move(*layout));
  Timeline timeline = RegionsReader(table, options, recording).read();
  if (!recording.timeline.activities.empty()) {
    recording.warnings.push_back(
        {"regions-replaced",
         formatted("the rows of {} replace the regions that were recorded", lines.file())});
  }
  recording.timeline = std::move(timeline);
  recording.complete = recording.complete && !table.cut();
  return true;
}

}  // namespace wattline::formats
