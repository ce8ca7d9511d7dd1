#include "simulated_nodes.hpp"

#include <fstream>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/formatted.hpp"
#include "base/text.hpp"
#include "sensors/gpu_metrics_tables.hpp"

namespace wattline::benchmarks {
namespace {

namespace fs = std::filesystem;

void write(const fs::path& file, std::string_view content) {
  fs::create_directories(file.parent_path());
  if (!replace_file(file, content)) throw Error::in_file(file.string(), "cannot write it");
}

/// Two packages, each with its cores and memory.
void add_rapl(const SimulatedNode& node) {
  for (int package = 0; package < 2; ++package) {
    const std::string name = formatted("package-{}", package);
    for (const auto& [suffix, domain] : {std::pair{"", name.c_str()}, {":0", "core"}, {":1", "dram"}}) {
      const fs::path zone = node.sysroot / formatted("sys/class/powercap/intel-rapl:{}{}", package, suffix);
      write(zone / "name", domain);
      write(zone / "energy_uj", "1000\n");
      write(zone / "max_energy_range_uj", "262143328850\n");
      write(zone / "constraint_0_power_limit_uw", "200000000\n");
    }
  }
}

void add_grace_sockets(const SimulatedNode& node, int count) {
  int number = 0;
  for (int socket = 0; socket < count; ++socket) {
    for (const auto& [rail, watts] : {std::pair{"Module", 300}, {"Grace", 100}, {"CPU", 60}, {"SysIO", 10}}) {
      const fs::path hwmon = node.sysroot / formatted("sys/class/hwmon/hwmon{}/device", number++);
      write(hwmon / "power1_oem_info", formatted("{} Power Socket {}\n", rail, socket));
      write(hwmon / "power1_average", formatted("{}000000\n", watts));
    }
  }
}

void add_amd_cards(const SimulatedNode& node, int count) {
  for (int card = 0; card < count; ++card) {
    const fs::path device = node.sysroot / formatted("sys/class/drm/card{}/device", card);
    write(device / "vendor", "0x1002\n");
    write(device / "gpu_metrics", test::gpu_metrics_table(8));
    write(device / "hwmon/hwmon0/power1_input", "300000000\n");
    write(device / "hwmon/hwmon0/power1_cap", "750000000\n");
  }
}

void add_nvidia_gpus(SimulatedNode& node, std::size_t count, const std::string& settings) {
  node.nvidia_gpus = node.sysroot / "gpus.json";
  write(node.nvidia_gpus, formatted("[{}]", join(std::vector(count, settings), ",")));
}

}  // namespace

std::vector<SimulatedNode> make_simulated_nodes(const fs::path& folder) {
  std::vector<SimulatedNode> nodes;
  const auto add_node = [&](const char* name) -> SimulatedNode& {
    fs::create_directory(folder / name);
    return nodes.emplace_back(SimulatedNode{name, folder / name});
  };
  add_node("CPU-time model");
  add_rapl(add_node("six RAPL zones"));
  add_rapl(add_node("RAPL and eight H100"));
  add_nvidia_gpus(nodes.back(), 8, R"({"refresh_ms": 100})");
  add_rapl(add_node("RAPL and eight MI300X"));
  add_amd_cards(nodes.back(), 8);
  add_grace_sockets(add_node("four GH200"), 4);
  add_nvidia_gpus(nodes.back(), 4,
                  R"({"refresh_ms": 100, "name": "NVIDIA GH200 120GB", "module_watts": 300})");
  return nodes;
}

std::jthread keep_counting(const fs::path& sysroot) {
  const fs::path cards = sysroot / "sys/class/drm";
  if (!fs::exists(cards)) return {};
  return std::jthread([cards](const std::stop_token& stop) {
    constexpr std::uint64_t three_joules = 3 << 16;
    for (test::TableValues values; !stop.stop_requested(); values.energy += three_joules) {
      for (const auto& card : fs::directory_iterator(cards))
        std::fstream(card.path() / "device/gpu_metrics") << test::gpu_metrics_table(8, values);
      std::this_thread::sleep_for(std::chrono::milliseconds(10));
    }
  });
}

}  // namespace wattline::benchmarks
