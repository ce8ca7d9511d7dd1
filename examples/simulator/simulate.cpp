// Writes a simulated power log, its regions and the true joules, to try the fit on a machine with no GPU.

#include <cstdio>
#include <cstdlib>
#include <exception>
#include <filesystem>
#include <fstream>
#include <iomanip>

#include "simulator/sensor_simulator.hpp"

namespace {

using namespace wattline::simulator;

std::ofstream table(const std::filesystem::path& path, const char* header) {
  std::ofstream file;
  file.exceptions(std::ios::failbit | std::ios::badbit);
  file.open(path);
  file << std::fixed << std::setprecision(6) << header << '\n';
  return file;
}

void write_simulation(const std::filesystem::path& folder, std::uint64_t seed) {
  Random random(seed);
  const Workload workload = simulate_workload({}, random);
  std::filesystem::create_directories(folder);

  std::ofstream power = table(folder / "power.csv", "time_s,power_w,device");
  for (const Poll& poll : simulate_sensor(workload, {.period_s = 0.1003}, random)) {
    power << poll.time << ',' << poll.value << ",simulated-gpu\n";
  }
  std::ofstream regions = table(folder / "regions.csv", "name,start,end");
  for (const Launch& launch : workload.launches) {
    regions << kernel_name(launch.kernel) << ',' << launch.start << ',' << launch.end << '\n';
  }
  power.close();
  regions.close();

  std::puts(
      "Simulated, not measured: 60 s of 2 to 40 ms kernels behind a 100 ms gauge. The true energies are");
  const std::vector<double> joules = workload.joules_by_kernel();
  for (std::size_t kernel = 0; kernel < joules.size(); ++kernel) {
    std::printf("  %s %9.1f J\n", kernel_name(kernel).c_str(), joules[kernel]);
  }
}

}  // namespace

int main(int argc, char** argv) {
  if (argc < 2 || argc > 3 || argv[1][0] == '-') {
    std::fputs("usage: wattline-simulate FOLDER [SEED]\n", stderr);
    return 2;
  }
  try {
    write_simulation(argv[1], argc == 3 ? std::strtoull(argv[2], nullptr, 10) : 1);
  } catch (const std::exception&) {
    std::fputs("wattline-simulate: the folder cannot be written\n", stderr);
    return 2;
  }
  return 0;
}
