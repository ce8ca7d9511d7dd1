#include "load/waves.hpp"

#include <algorithm>
#include <cmath>
#include <random>

namespace wattline {

std::vector<Wave> plan_waves(Nanos duration) {
  // Odd, so that rests and bursts take turns at being long.
  constexpr int one_long_in = 17;
  std::mt19937 random(1);  // NOLINT(cert-msc32-c,cert-msc51-cpp,bugprone-random-generator-seed): repeatable.
  int drawn = 0;
  Nanos left = duration;
  const auto next_length = [&] {
    const bool is_long = ++drawn % one_long_in == 0;
    const double shortest = is_long ? 0.3 : 0.004;
    const double longest = is_long ? 1.6 : 0.2;
    // The standard fixes the generator's output, but not that of its distributions.
    const double fraction = static_cast<double>(random()) / std::mt19937::max();
    const Nanos length = std::min(from_seconds(shortest * std::pow(longest / shortest, fraction)), left);
    left -= length;
    return length;
  };
  std::vector<Wave> waves;
  while (left > 0) {
    const Wave wave{next_length(), next_length()};
    if (wave.burst > 0) waves.push_back(wave);
  }
  return waves;
}

}  // namespace wattline
