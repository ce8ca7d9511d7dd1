#include "support/comparison.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/formatted.hpp"
#include "base/text.hpp"
#include "base/time.hpp"

namespace wattline::benchmarks {
namespace {

std::string figure_text(std::string_view what, double value, std::string_view unit) {
  return formatted("  {:<60} {:>10.4g} {:<12}", what, value, unit);
}

double seconds_of(const timeval& time) {
  return static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_usec) / 1e6;
}

}  // namespace

Scorecard::Scorecard(std::string_view title) {
  write_all(STDOUT_FILENO, formatted("\n{}\n", title));
}

void Scorecard::figure(std::string_view what, double value, std::string_view unit) {
  write_all(STDOUT_FILENO, figure_text(what, value, unit) + '\n');
}

void Scorecard::at_most(std::string_view what, double value, double limit, std::string_view unit) {
  judge(what, value, unit, formatted("at most {:g}", limit), value <= limit);
}

void Scorecard::at_least(std::string_view what, double value, double limit, std::string_view unit) {
  judge(what, value, unit, formatted("at least {:g}", limit), value >= limit);
}

void Scorecard::judge(std::string_view what, double value, std::string_view unit, const std::string& target,
                      bool met) {
  all_met_ = all_met_ && met;
  write_all(STDOUT_FILENO,
            formatted("{} {}: {}\n", figure_text(what, value, unit), target, met ? "met" : "MISSED"));
}

double median(std::vector<double> values) {
  std::ranges::sort(values);
  return (values.at(values.size() / 2) + values.at((values.size() - 1) / 2)) / 2;
}

std::vector<double> median_seconds(const std::vector<std::function<void()>>& works, int rounds) {
  std::vector<std::vector<double>> times(works.size());
  for (int round = 0; round < rounds; ++round) {
    for (std::size_t i = 0; i < works.size(); ++i) {
      const Nanos start = monotonic_now();
      works[i]();
      times[i].push_back(to_seconds(monotonic_now() - start));
    }
  }
  std::vector<double> medians(works.size());
  std::ranges::transform(times, medians.begin(), median);
  return medians;
}

Usage run_program(const std::vector<std::string>& arguments, const std::filesystem::path& output) {
  std::vector<char*> argv(arguments.size() + 1);
  std::ranges::transform(arguments, argv.begin(),
                         [](const auto& word) { return const_cast<char*>(word.c_str()); });
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, output.c_str(), O_WRONLY | O_CREAT | O_TRUNC,
                                   0644);
  pid_t child = 0;
  const int failure = posix_spawnp(&child, argv[0], &actions, nullptr, argv.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  int status = 0;
  rusage usage{};
  if (failure != 0 || ::wait4(child, &status, 0, &usage) < 0 || status != 0) {
    throw Error(formatted("'{}' failed", join(arguments, " ")));
  }
  return {seconds_of(usage.ru_utime) + seconds_of(usage.ru_stime),
          static_cast<double>(usage.ru_maxrss) * 1024};
}

int run_in_scratch_folder(const std::function<int(const std::filesystem::path&)>& benchmark) noexcept {
  std::string folder;
  int status = 2;
  try {
    std::string pattern = std::filesystem::temp_directory_path() / "wattline-benchmark-XXXXXX";
    if (::mkdtemp(pattern.data()) == nullptr) throw Error::in_file(pattern, errno_text(errno));
    folder = pattern;
    status = benchmark(folder);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "benchmark failed: %s\n", error.what());
  }
  std::error_code ignored;
  if (!folder.empty()) std::filesystem::remove_all(folder, ignored);
  return status;
}

}  // namespace wattline::benchmarks
