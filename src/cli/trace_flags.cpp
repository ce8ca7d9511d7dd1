#include "cli/trace_flags.hpp"

#include <cmath>

#include "base/error.hpp"
#include "base/formatted.hpp"
#include "base/text.hpp"
#include "cli/flags.hpp"

namespace wattline {
namespace {

TraceOptions kinds_of(std::string_view value) {
  const bool all = value == "all";
  TraceOptions trace{.regions = all, .mpi = all, .kernels = all};
  if (all || value == "none" || value == "nothing") return trace;
  for (const std::string_view word : split(value, ',')) {
    const std::string kind = to_lower(trim(word));
    if (kind != "regions" && kind != "mpi" && kind != "kernels") {
      throw Error(formatted("--trace does not know '{}'", word),
                  "give none, all, or a list from regions,mpi,kernels");
    }
    (kind == "regions" ? trace.regions : (kind == "mpi" ? trace.mpi : trace.kernels)) = true;
  }
  return trace;
}

std::uint64_t bytes_of(std::string_view value) {
  const std::string text = to_lower(value);
  const std::size_t unit_start = std::min(text.find_first_of("kmgtb"), text.size());
  std::string_view unit = std::string_view(text).substr(unit_start);
  if (unit.ends_with('b')) unit.remove_suffix(1);
  const bool binary = unit.size() == 2 && unit.back() == 'i';
  const std::size_t power = unit.empty() ? 0 : std::string_view(" kmgt").find(unit.front());
  const std::optional<double> number = parse_double(text.substr(0, unit_start));
  const double bytes = number.value_or(0) * std::pow(binary ? 1024.0 : 1000.0, static_cast<double>(power));
  if ((unit.size() > 1 && !binary) || !(bytes >= 1 && bytes < 1e18)) {
    throw Error(formatted("--max-size '{}' is not a size", value), "write it like 500MB or 2GiB");
  }
  return static_cast<std::uint64_t>(bytes);
}

}  // namespace

TraceOptions trace_options_from(const TraceFlags& flags) {
  TraceOptions trace = kinds_of(flags.kinds.value_or("all"));
  trace.memory = flags.memory;
  if (flags.from && parse_duration(*flags.from) != 0)
    trace.from = positive_duration("--trace-from", *flags.from);
  if (flags.to) trace.to = positive_duration("--trace-to", *flags.to);
  if (flags.max_size) trace.max_bytes = bytes_of(*flags.max_size);
  if (trace.from && trace.to && *trace.to <= *trace.from) {
    throw Error("--trace-from is not before --trace-to", "both count from the command's start");
  }
  return trace;
}

}  // namespace wattline
