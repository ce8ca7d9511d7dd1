#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace wattline::benchmarks {

/// Prints figures beside their baselines and targets, and remembers whether all were met.
class Scorecard {
 public:
  explicit Scorecard(std::string_view title);

  void figure(std::string_view what, double value, std::string_view unit);
  void at_most(std::string_view what, double value, double limit, std::string_view unit);
  void at_least(std::string_view what, double value, double limit, std::string_view unit);
  /// 0 if every target was met, else 1.
  int exit_status() const { return all_met_ ? 0 : 1; }

 private:
  void judge(std::string_view what, double value, std::string_view unit, const std::string& target, bool met);

  bool all_met_ = true;
};

double median(std::vector<double> values);

/// The median seconds that each piece of work takes. They take turns, so that drift favours none.
std::vector<double> median_seconds(const std::vector<std::function<void()>>& works, int rounds);

struct Usage {
  double cpu_s = 0;
  double peak_rss_bytes = 0;
};

/// Runs a program with its stdout in `output`. Throws if it fails.
Usage run_program(const std::vector<std::string>& arguments,
                  const std::filesystem::path& output = "/dev/null");

/// Runs a benchmark with a scratch folder that is removed afterwards, and gives its exit status.
int run_in_scratch_folder(const std::function<int(const std::filesystem::path&)>& benchmark) noexcept;

}  // namespace wattline::benchmarks
