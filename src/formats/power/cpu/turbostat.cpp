#include "formats/power/cpu/turbostat.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "base/formatted.hpp"
#include "formats/power/cpu/interval_log.hpp"
#include "formats/power/log_table.hpp"
#include "formats/table/time_reader.hpp"
#include "formats/text/characters.hpp"

namespace wattline::formats {
namespace {

struct Domain {
  std::string_view watts;
  std::string_view joules;
  MeterKind kind;
};

constexpr std::array<Domain, 5> domains{{{"PkgWatt", "Pkg_J", MeterKind::package},
                                         {"CorWatt", "Cor_J", MeterKind::core},
                                         {"GFXWatt", "GFX_J", MeterKind::uncore},
                                         {"RAMWatt", "RAM_J", MeterKind::dram},
                                         {"SysWatt", "Sys_J", MeterKind::platform}}};

struct DomainColumn {
  std::size_t position;
  MeterKind kind;
  Quantity quantity;
};

std::vector<DomainColumn> domain_columns(const Header& header) {
  // Elsewhere "pkg_j" is a running total, so it needs turbostat's spelling or one of its other columns.
  const bool own_columns = header.find({"avg_mhz", "bzy_mhz", "busy", "time_of_day", "pkgtmp"}).has_value();
  std::vector<DomainColumn> found;
  for (const auto& [watts_name, joules_name, kind] : domains) {
    const auto named = std::ranges::find_if(
        header.columns, [&, in_watts = to_lower(watts_name), in_joules = joules_name](const Column& column) {
          return column.key == in_watts || column.name == in_joules ||
                 (own_columns && to_lower(column.name) == to_lower(in_joules));
        });
    if (named == header.columns.end()) continue;
    found.push_back({static_cast<std::size_t>(named - header.columns.begin()), kind,
                     named->unit.empty() ? Quantity::power : Quantity::energy});
  }
  return found;
}

/// After a command, turbostat prints its duration as "5.011506 sec".
std::optional<Nanos> duration_in(std::string_view line) {
  line = trim(line);
  return line.ends_with(" sec") ? exact_time(line.substr(0, line.size() - 4), second) : std::nullopt;
}

/// Older versions end each row of joules with `time`, the length of the interval.
std::optional<std::size_t> find_length_column(const TableLayout& layout, const DomainColumn& domain,
                                              const ImportOptions& options) {
  const std::size_t last = layout.header.columns.size() - 1;
  const Column& column = layout.header.columns[last];
  const bool is_length = domain.quantity == Quantity::energy && !options.log.time_column &&
                         to_lower(column.name) == "time" && column.unit.empty() &&
                         last < layout.first_row.size() && !stamp_in(layout.first_row[last]);
  return is_length ? std::optional(last) : std::nullopt;
}

/// Each interval is a block: a row for the whole system and then, without --Summary, a row for each CPU, of
/// which the first of a package carries that package's figures again.
class TurbostatReader {
 public:
  TurbostatReader(TableReader& table, std::vector<DomainColumn> columns, const ImportOptions& options,
                  std::optional<Nanos> first_duration)
      : table_(table),
        options_(options),
        columns_(std::move(columns)),
        times_(table, options.utc_offset, std::nullopt),
        length_(find_length_column(table.layout(), columns_.front(), options)),
        time_(length_ ? std::nullopt : find_time_column(table.header(), options)),
        id_(table.header().find({"package", "die", "node", "core", "cpu"})),
        package_(table.header().find({"package"})),
        system_(table.file()),
        packages_(table.file()) {
    if (first_duration) durations_.push_back(*first_duration);
  }

  Recording read() && {
    while (table_.next()) read_row();
    end_unnamed_rows();
    Recording recording{.complete = !table_.cut()};
    recording.warnings = doubts_;
    table_.finish(recording.warnings);
    times_.finish(recording.warnings);
    if (intervals_ == 0)
      throw Error::in_file(table_.file(), "has no whole row for the system",
                           "give turbostat's output as it wrote it");
    const auto edges = find_edges(recording);
    recording.inventory =
        (packages_add_up() ? packages_ : system_).inventory(edges, intervals_ + 1 - edges.size(), options_);
    return recording;
  }

 private:
  struct Row {
    std::optional<Nanos> time;
    std::optional<Nanos> length;
    std::vector<double> values;
  };

  void read_row() {
    const std::size_t width = table_.header().columns.size();
    const bool two_words = table_.width() == 2 && table_.cell(1) == "sec";
    if (const auto duration = two_words ? exact_time(table_.cell(0), second) : duration_in(table_.cell(0)))
      return durations_.push_back(*duration);
    if (table_.repeated_headers() != block_) end_unnamed_rows();
    block_ = table_.repeated_headers();
    if (!starts_with_digit(table_.cell(0)) && table_.cell(0) != "-") return table_.refuse_new_header();
    const bool of_system = id_ && table_.cell(*id_) == "-";
    if (table_.width() > width || (of_system && table_.width() < width)) {
      return table_.skip_row(formatted("the row has {} cells where {} are expected", table_.width(), width),
                             "give turbostat's output with its tabs");
    }
    if (of_system) return add_interval(read_values());
    if (!id_ && table_.width() == width) return unnamed_rows_.push_back(read_values());
    if (!id_) ++short_rows_;
    if (!package_ || intervals_ == 0) return;
    for (const DomainColumn& column : columns_) {
      if (column.position < table_.width())
        add_value(packages_, column, std::string(table_.cell(*package_)), value_in(column));
    }
  }

  double value_in(const DomainColumn& column) {
    const auto number = table_.number(column.position);
    return number ? parse_double(number->digits).value_or(NAN) : NAN;
  }

  Row read_values() {
    Row row{.time = time_ ? times_.read(*time_) : std::nullopt};
    if (time_ && !row.time)
      throw table_.error(formatted("{} is not a time", excerpt(table_.cell(*time_))), time_forms);
    if (const auto length = length_ ? table_.number(*length_) : std::nullopt)
      row.length = exact_time(length->digits, second);
    for (const DomainColumn& column : columns_) row.values.push_back(value_in(column));
    return row;
  }

  void add_value(IntervalLog& log, const DomainColumn& column, const std::string& place, double value) {
    const std::string name = "turbostat:" + table_.header().columns[column.position].name;
    log.add(log.series(column.kind, place, name, column.quantity), intervals_ - 1, value);
  }

  void add_interval(const Row& row) {
    ++intervals_;
    if (row.length) lengths_.push_back(*row.length);
    if (row.time) ends_.push_back(*row.time);
    for (std::size_t index = 0; index < columns_.size(); ++index)
      add_value(system_, columns_[index], "", row.values[index]);
  }

  /// With --show, no column may say whose row it is. Then the first is the system's if the others add up to
  /// it.
  void end_unnamed_rows() {
    const std::size_t short_rows = std::exchange(short_rows_, 0);
    if (unnamed_rows_.empty()) return;
    const double first = unnamed_rows_.front().values.front();
    double others = -first;
    for (const Row& row : unnamed_rows_) others += row.values.front();
    const double rounding = 0.01 * static_cast<double>(unnamed_rows_.size()) + 0.002 * first;
    const bool adds_up = unnamed_rows_.size() > 1 && std::abs(others - first) <= rounding;
    if ((adds_up && (short_rows > 0 || is_one_interval())) ||
        (short_rows > 0 && short_rows + 1 >= unnamed_rows_.size())) {
      unnamed_rows_.resize(1);
    } else if (short_rows > 0) {
      table_.skip_row("a row of this block lacks cells", "give turbostat's output with its tabs");
    }
    for (const Row& row : unnamed_rows_) add_interval(row);
    unnamed_rows_.clear();
  }

  /// Whether full rows that add up to the first are the system and its packages. Two steady intervals of
  /// --Summary add up as well, but that prints its header only once.
  bool is_one_interval() {
    constexpr Nanos longest_sweep = 100 * millisecond;
    const Row& first = unnamed_rows_.front();
    const Row& last = unnamed_rows_.back();
    if (!durations_.empty()) return true;
    if (first.time && last.time) return *last.time - *first.time < longest_sweep;
    // A lone package has the system's very joules, while its watts may be over a slightly different time.
    const bool differ = unnamed_rows_.size() == 2 && first.values.front() != last.values.front();
    if (differ && columns_.front().quantity == Quantity::energy) return false;
    if (table_.repeated_headers() > 0) return true;
    // Each CPU would have a row for these.
    const bool of_cpus = table_.header().find({"avg_mhz", "bzy_mhz", "tsc_mhz", "busy", "irq"}).has_value();
    if (differ && of_cpus) return false;
    const bool one = !differ && !of_cpus;
    doubts_.push_back(
        {"assumed-intervals",
         formatted(
             "{}: no column says whose its {} rows are, and they are taken as {}; add CPU to turbostat's "
             "--show to be sure",
             table_.file(), unnamed_rows_.size(),
             one ? "one interval of the system and its packages" : "intervals of --Summary")});
    return one;
  }

  /// They do not where --cpu hid some.
  bool packages_add_up() {
    return std::ranges::all_of(system_.all(), [&](const IntervalLog::Series& whole) {
      double sum = 0;
      for (const auto& part : packages_.all()) sum += part.kind == whole.kind ? part.sum() : 0;
      return std::abs(sum - whole.sum()) <= 0.005 * whole.sum();
    });
  }

  /// A row's time is the end of its interval. Where nothing says how long the first was, its watts are left
  /// out.
  std::vector<Nanos> edges_from_times(Recording& recording, bool in_joules) {
    std::vector<Nanos> edges = std::move(ends_);
    if (std::ranges::adjacent_find(edges, std::greater_equal{}) != edges.end()) {
      throw Error::in_file(table_.file(),
                           "its times do not rise from one interval to the next, as if the clock was set "
                           "back or several runs are mixed",
                           "split the file there");
    }
    if (edges.front() >= earliest_unix_time) recording.unix_offset = 0;
    std::optional<Nanos> first = durations_.empty() ? options_.interval : durations_.front();
    if (!first && in_joules && edges.size() > 1) first = edges[1] - edges[0];
    if (first && *first > 0)
      edges.insert(edges.begin(), edges.front() - std::min(*first, earliest_unix_time));
    return edges;
  }

  std::vector<Nanos> find_edges(Recording& recording) {
    const bool in_joules = columns_.front().quantity == Quantity::energy;
    if (durations_.size() > 1)
      recording.warnings.push_back(
          {"runs-added", formatted("{}: it holds {} runs of turbostat, whose energy and time are added",
                                   table_.file(), durations_.size())});
    if (durations_.size() != intervals_ && lengths_.size() == intervals_) durations_ = lengths_;
    const bool has_durations = durations_.size() == intervals_;
    if (time_ && (!has_durations || intervals_ == 1)) {
      if (auto edges = edges_from_times(recording, in_joules); edges.size() > 1) return edges;
      recording.unix_offset.reset();
    }
    recording.timed = has_durations || options_.interval;
    if (!recording.timed && !in_joules) {
      throw Error::in_file(table_.file(), "has power but no duration",
                           "give turbostat's interval, which is 5 s by default, with --interval 5s, or run "
                           "it with --Joules or --enable Time_Of_Day_Seconds");
    }
    std::vector<Nanos> edges{0};
    for (std::size_t interval = 0; interval < intervals_; ++interval) {
      const Nanos length = has_durations ? durations_[interval] : options_.interval.value_or(millisecond);
      if (length <= 0 || length > earliest_unix_time - edges.back())
        throw Error::in_file(table_.file(), "the durations make no sense", "check them");
      edges.push_back(edges.back() + length);
    }
    return edges;
  }

  TableReader& table_;
  const ImportOptions& options_;
  std::vector<DomainColumn> columns_;
  TimeReader times_;
  std::optional<std::size_t> length_;
  std::optional<std::size_t> time_;
  std::optional<std::size_t> id_;
  std::optional<std::size_t> package_;
  IntervalLog system_;
  IntervalLog packages_;
  std::size_t intervals_ = 0;
  std::vector<Nanos> ends_;
  std::vector<Nanos> durations_;  ///< Of commands.
  std::vector<Nanos> lengths_;
  Warnings doubts_;
  std::size_t block_ = 0;
  std::vector<Row> unnamed_rows_;
  std::size_t short_rows_ = 0;  ///< Of this block. CPUs have them, since they lack the last columns.
};

}  // namespace

std::optional<Recording> read_turbostat(LineReader& lines, const ImportOptions& options) {
  auto layout =
      find_log_table(lines, [](const Header& header) { return !domain_columns(header).empty(); }, options);
  if (!layout) return std::nullopt;
  auto columns = domain_columns(layout->header);
  std::erase_if(columns, [&](const DomainColumn& column) {
    return options.column && !layout->header.columns[column.position].answers_to(*options.column);
  });
  if (columns.empty()) return std::nullopt;
  const auto duration =
      layout->header_line > 1 ? duration_in(lines.head_lines().at(layout->header_line - 2)) : std::nullopt;
  TableReader table(lines, std::move(*layout));
  return TurbostatReader(table, std::move(columns), options, duration).read();
}

}  // namespace wattline::formats
