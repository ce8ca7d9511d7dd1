#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "formats/hints.hpp"
#include "formats/traces/trace.hpp"
#include "model/recording.hpp"

namespace wattline {

struct ImportOptions {
  std::optional<Nanos> utc_offset;    ///< For dates without a zone. Unset means local time.
  std::optional<Nanos> interval;      ///< The time between rows, for a log without times.
  std::optional<std::string> column;  ///< The power or energy column or metric to use, without its unit.
  formats::TableHints table;
  formats::LogHints log;

  // For traces, as the user wrote them.
  std::vector<std::string> trace_zeros;    ///< "[FILE=]TIME": when a trace's clock read zero.
  std::vector<std::string> trace_starts;   ///< "[FILE=]TIME": when its first event began.
  std::vector<std::string> trace_devices;  ///< "[FILE:]LABEL=GPU" or "same".
  /// Traces that `import_regions` reads with the one that it is given.
  std::vector<std::filesystem::path> further_traces;
};

/// What a file or folder holds: either recordings, or traces that have no readings of their own.
struct Input {
  std::vector<Recording> recordings;
  std::vector<formats::Trace> traces;
};

/// Throws `Error` as `import_recordings` does.
Input import_input(const std::filesystem::path& path, const ImportOptions& options);

/// Makes traces the timeline of `recording`, on its time axis and devices. Throws `Error` where they cannot
/// be placed there.
void add_traces(std::vector<formats::Trace> traces, const ImportOptions& options, Recording& recording);

/// A recording without meters.
Recording times_of(std::vector<formats::Trace> traces);

/// Reads another tool's file, recognised by its content, as one recording per node. Throws `Error` for a
/// file that is missing, foreign or ambiguous, or a power log that yields no joules.
std::vector<Recording> import_recordings(const std::filesystem::path& path, const ImportOptions& options);

/// Reads a table of regions or a trace and makes it the timeline of `recording`, on that recording's time
/// axis and devices. Throws `Error` for a bad file, or one that lies wholly outside the readings.
void import_regions(const std::filesystem::path& path, const ImportOptions& options, Recording& recording);

/// "+01:00", "-0530", "Z" and the like.
std::optional<Nanos> parse_utc_offset(std::string_view text);

/// A date with a time of day, as Unix time.
std::optional<Nanos> parse_date(std::string_view text, std::optional<Nanos> utc_offset);

}  // namespace wattline
