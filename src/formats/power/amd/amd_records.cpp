#include "formats/power/amd/amd_records.hpp"

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>
#include <utility>

#include "base/formatted.hpp"
#include "formats/power/amd/amd_gpus.hpp"
#include "formats/power/amd/json_objects.hpp"
#include "formats/text/characters.hpp"

namespace wattline::formats {
namespace {

using Json = nlohmann::json;
/// What one poll says of one GPU: values by the key that a table's column would have.
using Fields = std::map<std::string, std::string, std::less<>>;

std::string key_of(std::string_view name) {
  const auto header = header_from(std::span(&name, 1));
  return header.columns.empty() ? "" : header.columns.front().key;
}

/// Turns polls into the rows of a log.
class PollCollector {
 public:
  PollCollector(const std::string& file, const ImportOptions& options)
      : log_(file, columns_for(options), options), dates_(options.utc_offset, options.table.date_order) {
    if (log_.columns().empty())
      throw Error::in_file(file, "there is no field " + excerpt(options.column.value_or("")),
                           "leave out --column");
  }

  void add(std::string_view gpu, const Fields& fields, std::string_view stamp, std::size_t line) {
    const auto is_logged = [&](const ValueColumn& column) { return fields.contains(column.name); };
    const auto partition = fields.find("xcp");
    if (std::ranges::none_of(log_.columns(), is_logged)) return;
    if (partition != fields.end() && parse_integer(partition->second).value_or(0) > 0) return;
    if (!gpus_.empty() && timed_ == stamp.empty()) {
      throw Error::at_line(log_.file(), line, "only some samples have a time", "give all of them one");
    }
    timed_ = !stamp.empty();
    const std::size_t device =
        timed_ ? log_.add_row(gpu, time_of(stamp, line), line) : log_.add_untimed_row(gpu, line);
    if (device == gpus_.size()) {
      gpus_.push_back(numbered_gpu(std::string(gpu), "AMD"));
      for (const auto& [key, value] : fields) note_amd_fact(gpus_.back(), key, value);
    }
    for (std::size_t column = 0; column < log_.columns().size(); ++column) {
      const auto field = fields.find(log_.columns()[column].name);
      add_value(log_.devices()[device].series, column,
                field == fields.end() ? std::string_view("N/A") : field->second);
    }
  }

  Recording finish(bool cut) && {
    if (gpus_.empty())
      throw Error::in_file(log_.file(), "has no whole sample of a GPU's power",
                           "log amd-smi metric --power, or rocm-smi --showpower");
    log_.end_rows(dates_);
    log_.recording().complete = !cut;
    if (cut)
      log_.warnings().push_back(
          {"cut-input",
           formatted("{}: the data breaks off in a sample; those before it are used", log_.file())});
    return finish_amd_log(log_, std::move(gpus_));
  }

 private:
  static std::vector<ValueColumn> columns_for(const ImportOptions& options) {
    std::vector<ValueColumn> columns;
    for (const KnownField& field : amd_fields) {
      if (!options.column || key_of(*options.column) == field.key)
        columns.push_back(field.column(0, std::string(field.key), std::nullopt));
    }
    return columns;
  }

  Nanos time_of(std::string_view stamp, std::size_t line) {
    const auto unit = unix_time_unit(parse_double(stamp).value_or(0));
    if (const auto time = unit ? exact_time(stamp, *unit) : dates_.read_clock(stamp)) return *time;
    throw Error::at_line(log_.file(), line,
                         formatted("{} is not a date that can be read in one way", excerpt(stamp)),
                         dates_.order_is_open() ? open_date_order_remedy
                                                : "write Unix time, or dates as 2026-01-31 12:00:00.250");
  }

  void add_value(LoggedSeries& series, std::size_t index, std::string_view text) {
    const ValueColumn& column = log_.columns()[index];
    std::string storage;
    const auto number = split_number(text, DecimalMark::point, storage);
    const auto value = number ? parse_double(number->digits) : std::nullopt;
    const auto unit = number && !number->unit.empty() ? unit_named(number->unit) : column.unit;
    if (value && unit && (unit->quantity == Quantity::energy) == column.is_counter() &&
        column.admits(*value * unit->scale)) {
      return series.add_value(index, *value * unit->scale);
    }
    series.add_failure(index, "the value " + excerpt(text));
  }

  PowerLog log_;
  DateReader dates_;
  std::vector<Device> gpus_;
  bool timed_ = false;
};

std::string text_of(const Json& value) {
  return value.is_string() ? value.get<std::string>() : value.dump();
}

/// Flattens a GPU's object. amd-smi groups its fields, and has written a reading as a number, as "136 W" and
/// as
/// {"value": 136, "unit": "W"}.
void gather(const Json& object, Fields& fields) {
  for (const auto& [name, value] : object.items()) {
    if (value.is_object() && value.contains("value")) {
      fields.emplace(key_of(name), text_of(value.at("value")) + " " +
                                       text_of(value.contains("unit") ? value.at("unit") : Json("")));
    } else if (value.is_object() && name != "limit") {  // There socket_power is the cap.
      gather(value, fields);
    } else if (value.is_primitive()) {
      fields.emplace(key_of(name), text_of(value));
    }
  }
}

/// Finds the GPUs at any depth, since scripts wrap the tools' output to add the time.
void find_gpus(const Json& node, std::string_view name, std::string stamp, std::size_t line,
               PollCollector& polls) {
  if (!node.is_structured()) return;
  for (const char* key : {"date", "ts", "time", "timestamp"}) {
    if (node.contains(key) && node.at(key).is_primitive()) stamp = text_of(node.at(key));
  }
  const bool of_amd_smi = node.contains("gpu") && node.at("gpu").is_primitive();
  if (of_amd_smi || (node.is_object() && name.starts_with("card") && parse_integer(name.substr(4)))) {
    Fields fields;
    gather(node, fields);
    return polls.add(of_amd_smi ? text_of(node.at("gpu")) : std::string(name), fields, stamp, line);
  }
  for (const auto& [key, child] : node.items()) find_gpus(child, key, stamp, line, polls);
}

Recording read_json(LineReader& lines, const ImportOptions& options) {
  PollCollector polls(lines.file(), options);
  JsonObjects objects(lines);
  while (const auto text = objects.next()) {
    const Json object = Json::parse(*text, nullptr, false);
    if (object.is_discarded())
      throw Error::at_line(lines.file(), objects.line(), "the object that starts here is not valid JSON",
                           "remove it");
    find_gpus(object, "", objects.stamp(), objects.line(), polls);
  }
  return std::move(polls).finish(objects.cut());
}

/// Reads lines such as "GPU[0] : Average Graphics Package Power (W): 35.0". A poll ends with a date, or where
/// a GPU's field comes again.
Recording read_named_values(LineReader& lines, const ImportOptions& options) {
  PollCollector polls(lines.file(), options);
  std::map<std::int64_t, Fields> gpus;
  std::string stamp;
  const auto end_poll = [&] {
    for (const auto& [index, fields] : gpus)
      polls.add(std::to_string(index), fields, stamp, lines.line_number());
    gpus.clear();
  };
  bool cut = false;
  while (const auto row = lines.next()) {
    const std::string_view line(row->data(), row->size());
    if (const auto time = stamp_in(line)) {
      end_poll();
      stamp = *time;
    }
    const auto parts = split(line, ':');
    const auto index =
        line.starts_with("GPU[") ? parse_integer(line.substr(4, line.find(']') - 4)) : std::nullopt;
    cut = index && lines.unterminated();
    if (!index || parts.size() < 3 || cut) continue;
    const std::string key = key_of(trim(parts[1]));
    if (gpus[*index].contains(key) && std::ranges::count(amd_fields, key, &KnownField::key) > 0) end_poll();
    gpus[*index][key] = trim(line.substr(parts[2].data() - line.data()));
  }
  end_poll();
  return std::move(polls).finish(cut || lines.stream_cut());
}

}  // namespace

std::optional<Recording> read_amd_records(LineReader& lines, const ImportOptions& options) {
  const auto head = lines.head();
  const auto has = [&](std::initializer_list<std::string_view> parts) {
    return std::ranges::any_of(parts, [&](std::string_view part) { return contains(head, part); });
  };
  if (has({"\"gpu\":"}) &&
      has({"socket_power\":", "\"power_usage\": {", "\"power_usage\":{", "\"total_energy_consumption\":"}))
    return read_json(lines, options);
  if (has({"Package Power (W)\":", "Accumulated Energy (uJ)\":"})) return read_json(lines, options);
  if (has({"GPU["}) && has({"Package Power (W):", "Accumulated Energy (uJ):"}))
    return read_named_values(lines, options);
  return std::nullopt;
}

}  // namespace wattline::formats
