// A program for the real Kokkos, with no knowledge of wattline.
#include <Kokkos_Core.hpp>
#include <Kokkos_Profiling_ProfileSection.hpp>

#include <cstdio>

namespace {

void solve() {
  const Kokkos::View<double*> values("values", 1000);
  const Kokkos::View<double*> copy("copy", 1000);
  Kokkos::Profiling::ProfilingSection overlap("overlap");
  Kokkos::Profiling::pushRegion("solve");
  for (int round = 0; round < 3; ++round)
    Kokkos::parallel_for("fill", 1000, [=](int at) { values(at) = at; });
  overlap.start();
  double sum = 0;
  Kokkos::parallel_reduce("sum", 1000, [=](int at, double& part) { part += values(at); }, sum);
  Kokkos::Profiling::popRegion();
  Kokkos::parallel_scan("prefix", 1000, [=](int at, double& part, bool /*last*/) { part += values(at); });
  Kokkos::deep_copy(copy, values);
  overlap.stop();
  std::printf("sum %.0f\n", sum);
}

void print_fencing() {
  Kokkos::Tools::Experimental::ToolSettings settings{};
  settings.requires_global_fencing = true;
  if (const auto ask = Kokkos::Tools::Experimental::get_callbacks().request_tool_settings) ask(1, &settings);
  std::printf("fences %d\n", static_cast<int>(settings.requires_global_fencing));
}

}  // namespace

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  solve();
  // More than there are places for at once.
  for (int round = 0; round < 20'000; ++round) {
    Kokkos::Profiling::ProfilingSection brief("brief");
    brief.start();
    brief.stop();
  }
  print_fencing();
}
