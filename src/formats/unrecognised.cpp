#include "formats/unrecognised.hpp"

#include <algorithm>
#include <array>

#include "base/formatted.hpp"
#include "formats/table/layout.hpp"
#include "formats/text/characters.hpp"

namespace wattline::formats {
namespace {

constexpr std::size_t sample_bytes = 4096;

/// A tool's output that no importer took, since it lacks power or is not meant for programs.
struct Signature {
  std::string_view text;
  std::string_view cause;
  std::string_view remedy;
};

constexpr std::string_view query_gpu =
    "log nvidia-smi --query-gpu=timestamp,index,power.draw --format=csv --loop-ms=100";
constexpr std::string_view perf_events = "run perf stat -a -e power/energy-pkg/,power/energy-ram/";
constexpr std::string_view amd_metric = "log amd-smi metric --power --energy --csv --watch 1";

constexpr std::array<Signature, 12> other_tools{
    {{"NVSMI LOG", "is the output of nvidia-smi -q, which cannot be read", query_gpu},
     {"| NVIDIA-SMI", "is the output of nvidia-smi without --query-gpu, which cannot be read", query_gpu},
     {"# gpu ", "is the output of nvidia-smi dmon or pmon, with no power column",
      "run nvidia-smi dmon -s p -o DT"},
     {"#YYYYMMDD", "is the output of nvidia-smi dmon or pmon, with no power column",
      "run nvidia-smi dmon -s p -o DT"},
     {"Performance counter stats", "is the output of perf stat, with no energy event", perf_events},
     {"\"counter-value\"", "is the output of perf stat, with no energy event", perf_events},
     {"counts unit events", "is the output of perf stat, with no energy event", perf_events},
     {"Bzy_MHz", "is the output of turbostat, with no PkgWatt column",
      "run it as root, and show that column"},
     {"ROCm System Management", "is rocm-smi's overview, or has no power",
      "log rocm-smi --showpower --csv, and print the date before each call"},
     {"SOCKET_POWER:", "is amd-smi's text for people, which cannot be read", amd_metric},
     {"slowdown_hotspot_temperature", "is the output of amd-smi static, whose socket_power is a limit",
      amd_metric},
     {"device,GPU", "is the output of rocm-smi, with no power column", "add --showpower"}}};

bool is_regions_header(const Header& header) {
  return header.find({"name"}) && header.find({"start"}) && header.find({"end"});
}

bool is_nvidia_header(const Header& header) {
  return header.find({"utilization_gpu", "temperature_gpu", "memory_used", "power_limit", "pstate"})
      .has_value();
}

}  // namespace

bool is_json(std::string_view text) {
  text = trim(text);
  if (!text.starts_with('{') && !text.starts_with('[')) return false;
  text = trim(text.substr(1));
  return text.empty() || contains("{[\"]}", text.substr(0, 1));
}

void refuse_unless_text(const LineReader& lines, std::string_view remedy) {
  if (trim(lines.head()).empty()) throw Error::in_file(lines.file(), "is empty", remedy);
  const auto sample = trim(lines.head()).substr(0, sample_bytes);
  if (sample.starts_with("PK\x03\x04")) {
    throw Error::in_file(lines.file(), "is a zip archive or a spreadsheet", "unpack it, or save it as CSV");
  }
  if (sample.starts_with("\xfd"
                         "7zXZ") ||
      (sample.starts_with("BZh") && contains(sample.substr(0, 10), "1AY&SY"))) {
    throw Error::in_file(lines.file(), "is compressed with xz or bzip2",
                         "unpack it into a pipe, and give - as the file");
  }
  // A log that a crash cut short may end in zero bytes, so only its start is judged.
  const auto start = sample.substr(0, std::min<std::size_t>(sample.find_last_not_of('\0') + 1, 512));
  if (start.empty() || start.find('\0') != std::string_view::npos) {
    throw Error::in_file(lines.file(), "is binary data in no known format", remedy);
  }
}

Error unrecognised_text(const LineReader& lines) {
  const auto sample = lines.head().substr(0, sample_bytes);
  for (const auto& [text, cause, remedy] : other_tools) {
    if (contains(sample, text)) return Error::in_file(lines.file(), cause, remedy);
  }
  if (is_json(sample)) return Error::in_file(lines.file(), "is JSON in no known format", known_inputs);
  if (find_table(lines, is_regions_header)) {
    return Error::in_file(lines.file(), "is a table of regions, with no power",
                          "give it with --regions, beside a power log");
  }
  if (const auto table = find_table(lines, is_nvidia_header)) {
    return Error::at_line(lines.file(), table->header_line, "there is no power column",
                          "add power.draw to --query-gpu");
  }
  const auto first_line = trim(trim(sample).substr(0, trim(sample).find('\n')));
  if (starts_with_digit(first_line) && first_line.find_first_of(",;\t ") != std::string_view::npos) {
    return Error::at_line(
        lines.file(), 1, "the table has no header",
        "name all its columns with --header, such as time_s,power_w or timestamp,index,power.draw");
  }
  return Error::at_line(lines.file(), 1, formatted("no known format starts with {}", excerpt(first_line)),
                        known_inputs);
}

}  // namespace wattline::formats
