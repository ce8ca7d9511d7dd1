#include "formats/power/amd/amd_gpus.hpp"

#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

#include "base/formatted.hpp"
#include "base/wording.hpp"
#include "formats/text/characters.hpp"

namespace wattline::formats {
namespace {

constexpr std::size_t compared_rows = 5000;
constexpr std::size_t most_on_a_node = 64;

enum class Likeness { different, alike_but_steady, same };

Likeness compare_gauges(const std::vector<double>& one, const std::vector<double>& other) {
  constexpr std::size_t telling_levels = 8;
  std::size_t compared = 0;
  std::size_t equal = 0;
  std::set<double> levels;
  for (std::size_t row = 0; row < std::min(one.size(), other.size()); ++row) {
    if (!(one[row] > 0 && other[row] > 0)) continue;
    ++compared;
    equal += one[row] == other[row] ? 1 : 0;
    if (levels.size() < telling_levels && one[row] == other[row]) levels.insert(one[row]);
  }
  if (compared < 2 || equal * 10 < compared * 9) return Likeness::different;
  return levels.size() == telling_levels ? Likeness::same : Likeness::alike_but_steady;
}

/// Counters that have run for long are far apart, unless they are one.
Likeness compare_counters(const std::vector<double>& one, const std::vector<double>& other) {
  const std::size_t last = std::min(one.size(), other.size()) - 1;
  const double step = (one[last] - one[0]) / static_cast<double>(std::max<std::size_t>(last, 1));
  const bool close =
      step > 0 && std::abs(one[0] - other[0]) < step / 2 && std::abs(one[last] - other[last]) < step / 2;
  if (!close) return Likeness::different;
  return one[0] > 1000 * step ? Likeness::same : Likeness::alike_but_steady;
}

/// Counters that differ settle it, since two GPUs under one load may well show the same watts.
Likeness compare(PowerLog& log, const LoggedSeries& one, const LoggedSeries& other) {
  Likeness likeness = Likeness::different;
  for (std::size_t column = 0; column < log.columns().size(); ++column) {
    if (one.readings(column) < 2 || other.readings(column) < 2) continue;
    const auto these = one.values(column).unpacked(compared_rows);
    const auto those = other.values(column).unpacked(compared_rows);
    if (log.columns()[column].is_counter()) return compare_counters(these, those);
    likeness = std::max(likeness, compare_gauges(these, those));
  }
  return likeness;
}

bool is_secondary_die(PowerLog& log, const LoggedSeries& series) {
  for (std::size_t column = 0; column < log.columns().size(); ++column) {
    if (contains(to_lower(series.first_failure(column)), "secondary die")) return true;
  }
  return false;
}

/// Partitions are functions of one PCI device, or have its unique id.
bool are_partitions(const Device& one, const Device& other) {
  if (one.properties.contains("unique_id") && one.properties == other.properties) return true;
  const auto device = [](const Device& gpu) { return gpu.pci_address.substr(0, gpu.pci_address.rfind('.')); };
  return !one.pci_address.empty() && one.pci_address != other.pci_address && device(one) == device(other);
}

/// For each GPU, the one whose sensor covers it: mostly itself.
std::vector<std::size_t> find_owners(PowerLog& log, const std::vector<Device>& gpus) {
  const auto& devices = log.devices();
  std::vector<std::size_t> owners(gpus.size());
  std::vector<std::string> inferred;
  std::vector<std::string> doubtful;
  for (std::size_t place = 0; place < gpus.size(); ++place) {
    owners[place] = place;
    const std::size_t before = place > 0 ? owners[place - 1] : place;
    if (is_secondary_die(log, devices[place].series)) {
      // The primary die is the one just before, unless that has its pair, and else the one just after.
      const bool after = place + 1 < gpus.size() && !is_secondary_die(log, devices[place + 1].series);
      const bool before_is_free =
          place > 0 && before == place - 1 && (place < 2 || owners[place - 2] != before);
      if (before_is_free || after) owners[place] = before_is_free ? before : place + 1;
      continue;
    }
    for (std::size_t other = place - std::min(place, most_on_a_node); other < place && owners[place] == place;
         ++other) {
      if (owners[other] != other) continue;
      const bool stated = are_partitions(gpus[other], gpus[place]);
      const Likeness likeness =
          stated ? Likeness::same : compare(log, devices[other].series, devices[place].series);
      if (likeness == Likeness::same) owners[place] = other;
      if (likeness == Likeness::same && !stated) inferred.push_back(gpus[place].meter);
      if (likeness == Likeness::alike_but_steady && other == before) doubtful.push_back(gpus[place].meter);
    }
  }
  if (!inferred.empty()) {
    log.warnings().push_back(
        {"shared-sensor", formatted("{}: each of {} repeats the readings of an earlier GPU, as a die or "
                                    "partition of one package does, so that sensor counts once",
                                    log.file(), first_few(inferred))});
  }
  if (!doubtful.empty()) {
    log.warnings().push_back({"possible-shared-sensor",
                              formatted("{}: each of {} reads the same as the GPU before it, and is counted; "
                                        "if they are partitions of one package, log only its first",
                                        log.file(), first_few(doubtful))});
  }
  return owners;
}

}  // namespace

void note_amd_fact(Device& gpu, std::string_view key, std::string_view value) {
  if (is_placeholder(value)) return;
  if (key == "card_series" || key == "market_name" || key == "device_name") gpu.name = value;
  if (key == "pci_bus" || key == "bdf") gpu.pci_address = to_lower(value);
  if (key == "uuid") gpu.uuid = value;
  // A GPU without one gives zeros.
  if (key == "unique_id" && value.find_first_not_of("0x") != std::string_view::npos)
    gpu.properties["unique_id"] = value;
}

Recording finish_amd_log(PowerLog& log, std::vector<Device> gpus) {
  log.settle_times(true);
  const auto owners = find_owners(log, gpus);
  for (std::size_t place = 0; place < gpus.size(); ++place) {
    Device gpu = gpus[place];
    if (owners[place] == place) {
      const MeterKind kind = contains(gpu.name, "MI300A") ? MeterKind::apu : MeterKind::gpu;
      log.add_gpu(log.devices()[place], std::move(gpu), "amd", kind);
    } else {
      gpu.meter = gpus[owners[owners[place]]].meter;
      log.inventory().devices.push_back(std::move(gpu));
    }
  }
  return log.finish("run amd-smi with --watch 1, or print the date before each call of rocm-smi");
}

}  // namespace wattline::formats
