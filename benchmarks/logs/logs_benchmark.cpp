// Times `wattline report` on large nvidia-smi logs beside pandas doing the same sum.
#include <algorithm>
#include <cmath>
#include <fstream>
#include <nlohmann/json.hpp>
#include <random>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/formatted.hpp"
#include "base/text.hpp"
#include "base/time.hpp"
#include "support/comparison.hpp"

namespace wattline::benchmarks {
namespace {

namespace fs = std::filesystem;

constexpr double megabyte = 1e6;

struct Shape {
  const char* name;
  int gpus;
  const char* header;
  const char* before_power;
  const char* after_power;
};

constexpr Shape usual{
    "usual rows", 8,
    "timestamp, index, name, utilization.gpu [%], memory.used [MiB], power.draw [W], temperature.gpu",
    "NVIDIA A100-SXM4-40GB, 97 %, 39652 MiB, ", " W, 61"};
/// The most readings in a gigabyte, and what pandas reads fastest.
constexpr Shape shortest{"shortest rows", 1, "timestamp, index, power.draw [W]", "", ""};

/// GPUs that are polled every 100 ms, with a new power each time. Returns the joules.
double write_log(const fs::path& path, const Shape& shape, double bytes) {
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): every run must time the same log.
  std::ofstream file(path);
  file << shape.header << '\n';
  std::vector<double> last_watts(shape.gpus);
  double joules = 0;
  for (Nanos poll = 0; bytes > 0; ++poll) {
    std::string date = format_utc(1'710'000'000 * second + poll * 100 * millisecond);
    date.pop_back();
    std::ranges::replace(date, '-', '/');
    std::ranges::replace(date, 'T', ' ');
    for (int gpu = 0; gpu < shape.gpus; ++gpu) {
      const auto hundredths = 6000 + random() % 34'000;
      const double watts = static_cast<double>(hundredths) / 100;
      if (poll > 0) joules += (last_watts[gpu] + watts) / 2 * 0.1;
      last_watts[gpu] = watts;
      const auto row = formatted("{}, {}, {}{}.{:02}{}\n", date, gpu, shape.before_power, hundredths / 100,
                                 hundredths % 100, shape.after_power);
      file << row;
      bytes -= static_cast<double>(row.size());
    }
  }
  if (!file.flush()) throw Error::in_file(path.string(), "cannot be written");
  return joules;
}

void check(std::string_view who, double joules, double expected) {
  if (std::abs(joules - expected) > 1e-8 * expected)
    throw Error(formatted("{} gave {} J, not {} J", who, joules, expected));
}

struct Timing {
  double seconds = 0;
  double peak_bytes = 0;
};

Timing time_report(const fs::path& log, double joules) {
  const fs::path output = log.parent_path() / "report.json";
  Usage usage;
  const auto seconds = median_seconds(
      {[&] {
        usage = run_program({WATTLINE_COMMAND, "report", log, "--json", "--utc-offset", "Z"}, output);
      }},
      3);
  check("wattline", nlohmann::json::parse(read_file(output).value_or("")).at("energy_j"), joules);
  return {seconds[0], usage.peak_rss_bytes};
}

void compare(Scorecard& card, const fs::path& folder, const Shape& shape) {
  const fs::path log = folder / "log.csv";
  const Timing small = time_report(log, write_log(log, shape, 100 * megabyte));
  const double joules = write_log(log, shape, 1000 * megabyte);
  const Timing large = time_report(log, joules);
  Usage pandas;
  const auto pandas_s = median_seconds(
      {[&] { pandas = run_program({"/usr/bin/python3", PANDAS_SUM, log}, folder / "sum"); }}, 1);
  check("pandas", parse_double(trim(read_file(folder / "sum").value_or(""))).value_or(0), joules);

  const auto about = [&](const char* what) { return formatted("1 GB of {}: {}", shape.name, what); };
  card.at_least(about("report"), 1000 / large.seconds, 300, "MB/s");
  card.figure(about("pandas"), 1000 / pandas_s[0], "MB/s");
  card.at_least(about("report over pandas"), pandas_s[0] / large.seconds, 3, "x");
  card.at_most(about("peak memory"), large.peak_bytes / megabyte, 300, "MB");
  card.figure(about("peak memory of pandas"), pandas.peak_rss_bytes / megabyte, "MB");
  card.at_most(about("time over that of 100 MB"), large.seconds / small.seconds, 12, "x");
}

}  // namespace
}  // namespace wattline::benchmarks

int main() {
  using namespace wattline::benchmarks;
  return run_in_scratch_folder([](const std::filesystem::path& folder) {
    Scorecard card("nvidia-smi logs");
    compare(card, folder, usual);
    compare(card, folder, shortest);
    return card.exit_status();
  });
}
