#include "formats/power/cpu/perf_stat.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <utility>

#include "base/error.hpp"
#include "base/formatted.hpp"
#include "formats/power/cpu/interval_log.hpp"
#include "formats/power/cpu/perf_line.hpp"
#include "formats/text/characters.hpp"

namespace wattline::formats {
namespace {

/// Some kernels show an AMD socket's counter once for each of its dies.
void leave_out_repeating_dies(IntervalLog& log, Inventory& inventory) {
  for (const auto& die : log.all()) {
    const auto suffix = die.place.find("-die");
    if (suffix == std::string::npos || die.kind != MeterKind::package || die.place.ends_with("-die0"))
      continue;
    const std::string first = die.place.substr(0, suffix) + "-die0";
    const auto is_repeated = [&](const IntervalLog::Series& other) {
      return other.kind == die.kind && other.place == first &&
             std::abs(other.sum() - die.sum()) <= 1e-3 * die.sum();
    };
    Meter* meter = inventory.find_meter("package" + die.place);
    if (meter != nullptr && std::ranges::any_of(log.all(), is_repeated))
      meter->exclusion = "repeats package" + first;
  }
}

/// A summary is one interval. Runs that follow each other in a file follow each other in time.
class PerfReader {
 public:
  PerfReader(LineReader& lines, const ImportOptions& options)
      : lines_(lines), options_(options), log_(lines.file()) {}

  Recording read() && {
    while (const auto row = lines_.next()) read_line({row->data(), row->size()});
    if (log_.all().empty()) {
      throw Error::in_file(
          lines_.file(),
          "there is no whole count of " + (options_.column ? excerpt(*options_.column) : "energy"),
          options_.column ? "give --column an event such as power/energy-pkg/" : "check that perf ended");
    }
    Recording recording{
        .timed = std::ranges::all_of(lengths_, [](auto length) { return length.value_or(0) > 0; })};
    recording.inventory = log_.inventory(edges(recording.timed), 0, options_);
    leave_out_repeating_dies(log_, recording.inventory);
    recording.complete = !cut_ && !lines_.stream_cut() && !(awaits_elapsed_ && !recording.timed);
    recording.warnings = warnings(recording.complete);
    return recording;
  }

 private:
  void read_line(std::string_view line) {
    if (contains(line, "Performance counter stats") || contains(line, "# started on")) {
      run_ended_ = true;
      has_titles_ = true;
      averaged_ = averaged_ || contains(line, " runs)");
    }
    if (const auto elapsed = read_perf_elapsed(line);
        elapsed && !last_time_ && !run_ended_ && !lengths_.empty()) {
      lengths_.back() = elapsed;
      awaits_elapsed_ = false;
    }
    const auto count = read_perf_count(line);
    // The value comes before the event's name, so a line that has that is whole enough.
    if (lines_.unterminated() && !count && starts_with_digit(trim(line)) && !contains(line, "seconds"))
      cut_ = true;
    if (!count) return;
    if (count->garbled)
      throw Error::at_line(lines_.file(), lines_.line_number(), "this count cannot be read",
                           "give perf's output as it wrote it, without labels or line numbers");
    if (!last_time_ || count->time) return add(*count, line);
    if (!repeats_intervals(*count, line))
      throw Error::at_line(lines_.file(), lines_.line_number(),
                           "this count has no time, and is not the sum of the intervals above it",
                           "give each run of perf its own file");
  }

  /// As --summary does.
  bool repeats_intervals(const PerfCount& count, std::string_view line) {
    if (!count.kind || !count.value || contains(line, "summary")) return true;
    const double rounding = 0.005 * static_cast<double>(lengths_.size()) + 0.005 * *count.value;
    return std::abs(run_joules_[{count.event, count.place}] - *count.value) <= rounding;
  }

  void add(const PerfCount& count, std::string_view line) {
    const std::pair key{count.event, count.place};
    // An event that was asked for twice is printed twice, but without titles nothing else marks a further
    // run.
    const bool again = seen_.contains(key);
    const bool further_summary = !count.time && (run_ended_ || (again && !(count.for_people && has_titles_)));
    if (lengths_.empty() || further_summary || count.time != last_time_) start_interval(count);
    if (!seen_.insert(key).second) return;
    if (!count.kind) {
      if (!count.time && count.value && *count.value < 1e18) lengths_.back() = std::llround(*count.value);
      return;
    }
    run_joules_[key] += count.value.value_or(0);
    averaged_ = averaged_ || (!count.for_people && contains(line, "%"));
    if (options_.column &&
        !contains(to_lower(*options_.column), count.event.substr(count.event.find('-') + 1)))
      return;
    auto& series = log_.series(*count.kind, count.place, formatted("perf:{}", count.event), Quantity::energy);
    log_.add(series, lengths_.size() - 1, count.value.value_or(NAN));
  }

  void start_interval(const PerfCount& count) {
    const bool runs_on = count.time && last_time_ && *count.time > *last_time_;
    if (!runs_on) {
      ++runs_;
      run_joules_.clear();
    }
    lengths_.push_back(runs_on ? *count.time - *last_time_ : count.time);
    last_time_ = count.time;
    awaits_elapsed_ = count.for_people && !count.time && run_ended_;
    run_ended_ = false;
    seen_.clear();
  }

  std::vector<Nanos> edges(bool timed) const {
    constexpr Nanos latest = 4'000'000'000 * second;
    std::vector<Nanos> edges{0};
    for (const auto length : lengths_) {
      edges.push_back(edges.back() + (timed ? length.value_or(0) : millisecond));
      if (edges.back() > latest) throw Error::in_file(lines_.file(), "the times make no sense", "check them");
    }
    return edges;
  }

  Warnings warnings(bool complete) const {
    Warnings found;
    const std::string& file = lines_.file();
    if (!complete)
      found.push_back(
          {"cut-input", formatted("{}: perf's output breaks off, so events may be missing", file)});
    if (runs_ > 1)
      found.push_back(
          {"runs-added",
           formatted("{}: it holds {} runs of perf, whose energy and time are added", file, runs_)});
    if (averaged_)
      found.push_back(
          {"mean-of-runs",
           formatted("{}: perf repeated the command, and the figures are the mean of one run", file)});
    return found;
  }

  LineReader& lines_;
  const ImportOptions& options_;
  IntervalLog log_;
  std::vector<std::optional<Nanos>> lengths_;
  std::optional<Nanos> last_time_;
  std::set<std::pair<std::string_view, std::string>> seen_;  ///< In this interval.
  std::map<std::pair<std::string_view, std::string>, double> run_joules_;
  std::size_t runs_ = 0;
  bool run_ended_ = false;
  bool has_titles_ = false;
  bool awaits_elapsed_ = false;
  bool averaged_ = false;
  bool cut_ = false;
};

}  // namespace

std::optional<Recording> read_perf_stat(LineReader& lines, const ImportOptions& options) {
  // The command's own output may come first, so all that has been read is searched.
  if (!contains(lines.head(), "energy-")) return std::nullopt;
  const auto is_energy = [](std::string_view line) {
    const auto count = read_perf_count(line);
    return count && count->kind && (!count->garbled || has_digit(line.substr(0, line.find(count->event))));
  };
  if (std::ranges::none_of(split(lines.head(), contains(lines.head(), "\n") ? '\n' : '\r'), is_energy))
    return std::nullopt;
  return PerfReader(lines, options).read();
}

}  // namespace wattline::formats
