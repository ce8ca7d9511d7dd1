#include "formats/unrecognised.hpp"

#include <algorithm>
#include <array>

#include "base/formatted.hpp"
#include "formats/table/layout.hpp"
#include "formats/text/characters.hpp"

namespace wattline::formats {
namespace {

constexpr std::size_t sample_bytes = 4096;

struct Signature {
  std::string_view text;
  std::string_view tool;
};

constexpr std::array<Signature, 11> other_tools{{{"#Entity", "dcgmi dmon"},
                                                 {"# Entity", "dcgmi dmon"},
                                                 {"# gpu ", "nvidia-smi dmon"},
                                                 {"NVSMI LOG", "nvidia-smi -q"},
                                                 {"| NVIDIA-SMI", "nvidia-smi without --query-gpu"},
                                                 {"Performance counter stats", "perf stat"},
                                                 {"power/energy-", "perf stat"},
                                                 {"PkgWatt", "turbostat"},
                                                 {"Bzy_MHz", "turbostat"},
                                                 {"ROCm System Management", "rocm-smi"},
                                                 {"timestamp gpu_", "PMT"}}};

bool is_json(std::string_view text) {
  if (!text.starts_with('{') && !text.starts_with('[')) return false;
  text = trim(text.substr(1));
  return text.empty() || contains("{[\"]}", text.substr(0, 1));
}

bool is_regions_header(const Header& header) {
  return header.find({"name"}) && header.find({"start"}) && header.find({"end"});
}

bool is_nvidia_header(const Header& header) {
  return header.find({"utilization_gpu", "temperature_gpu", "memory_used", "power_limit", "pstate"})
      .has_value();
}

}  // namespace

void refuse_unless_text(const LineReader& lines, std::string_view remedy) {
  if (trim(lines.head()).empty()) throw Error::in_file(lines.file(), "is empty", remedy);
  const auto sample = trim(lines.head()).substr(0, sample_bytes);
  if (sample.starts_with("PK\x03\x04")) {
    throw Error::in_file(lines.file(), "is a zip archive or a spreadsheet", "unpack it, or save it as CSV");
  }
  // A log that a crash cut short may end in zero bytes, so only its start is judged.
  const auto start = sample.substr(0, std::min<std::size_t>(sample.find_last_not_of('\0') + 1, 512));
  if (start.empty() || start.find('\0') != std::string_view::npos) {
    throw Error::in_file(lines.file(), "is binary data in no known format", remedy);
  }
}

Error unrecognised_text(const LineReader& lines) {
  const auto sample = lines.head().substr(0, sample_bytes);
  if (is_json(trim(sample))) return Error::in_file(lines.file(), "is JSON in no known format", known_inputs);
  for (const auto& [text, tool] : other_tools) {
    if (contains(sample, text)) {
      return Error::in_file(lines.file(), formatted("is the output of {}, which cannot be read", tool),
                            known_inputs);
    }
  }
  if (find_table(lines, is_regions_header)) {
    return Error::in_file(lines.file(), "is a table of regions, with no power",
                          "give it with --regions, beside a power log");
  }
  if (const auto table = find_table(lines, is_nvidia_header)) {
    return Error::at_line(lines.file(), table->header_line, "there is no power column",
                          "add power.draw to --query-gpu");
  }
  const auto first_line = trim(trim(sample).substr(0, trim(sample).find('\n')));
  if (starts_with_digit(first_line) && first_line.find_first_of(",;\t") != std::string_view::npos) {
    return Error::at_line(lines.file(), 1, "the table has no header",
                          "name its columns in a first line, such as time_s,power_w or timestamp,power.draw");
  }
  return Error::at_line(lines.file(), 1, formatted("no known format starts with {}", excerpt(first_line)),
                        known_inputs);
}

}  // namespace wattline::formats
