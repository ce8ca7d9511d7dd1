#include "app/calibrate.hpp"

#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>

#include "base/error.hpp"
#include "base/formatted.hpp"
#include "store/calibration_file.hpp"
#include "store/node_reader.hpp"
#include "store/run_folder.hpp"

namespace wattline {
namespace {

namespace fs = std::filesystem;

/// Gathers the calibrations of an input's nodes.
class NodeCalibrations {
 public:
  NodeCalibrations(std::size_t node_count, const std::optional<fs::path>& regions,
                   const ImportOptions& import)
      : has_many_(node_count > 1), regions_(regions), import_(import) {
    if (regions && has_many_)
      throw Error(formatted("there are {} nodes, and --regions is for one", node_count),
                  "give a single node's file");
  }

  void add(Recording recording) {
    if (regions_) import_regions(*regions_, import_, recording);
    if (!recording.timeline.events || recording.timeline.activities.empty()) return;
    has_regions_ = true;
    const CalibrationResult node = calibrate_node(recording);
    result_.meters.insert(result_.meters.end(), node.meters.begin(), node.meters.end());
    const std::string lead = has_many_ ? recording.provenance.node + ": " : "";
    for (const auto list : {&CalibrationResult::warnings, &CalibrationResult::input_warnings}) {
      for (const Warning& warning : node.*list)
        (result_.*list).push_back({warning.code, lead + warning.message});
    }
  }

  CalibrationResult finish(std::string_view subject) && {
    if (!has_regions_) {
      throw Error::in_file(subject, "it has no regions, so it does not say when the load ran",
                           "give a name,start,end table with --regions");
    }
    if (result_.meters.empty()) {
      throw Error::in_file(subject, "no sensor with timed readings covers its regions",
                           "'wattline report' shows what it measured");
    }
    if (!result_.has_response())
      throw Error::in_file(subject, "nothing can be calibrated: " + result_.warnings.front().message);
    return std::move(result_);
  }

 private:
  bool has_many_;
  const std::optional<fs::path>& regions_;
  const ImportOptions& import_;
  bool has_regions_ = false;
  CalibrationResult result_;
};

CalibrationResult calibrate_run(const fs::path& run, const std::optional<fs::path>& regions,
                                const ImportOptions& import, std::string_view subject) {
  if (import.column || import.interval) {
    throw Error::in_file(subject, "it is a wattline run, and --column and --interval are for power logs",
                         "leave them out");
  }
  const std::vector<fs::path> files = is_run_folder(run) ? list_node_files(run) : std::vector{run};
  if (files.empty()) throw Error::in_file(subject, "the run holds no recording", "record it again");
  NodeCalibrations nodes(files.size(), regions, import);
  for (const fs::path& file : files) nodes.add(read_node_file(file));
  return std::move(nodes).finish(subject);
}

/// Made only once the recording is over, so that an interrupt leaves nothing behind.
class TemporaryRun {
 public:
  TemporaryRun() = default;
  TemporaryRun(const TemporaryRun&) = delete;
  TemporaryRun& operator=(const TemporaryRun&) = delete;
  ~TemporaryRun() {
    std::error_code ignored;
    if (!path_.empty()) fs::remove_all(path_, ignored);
  }

  const fs::path& path() {
    if (!path_.empty()) return path_;
    std::error_code error;
    const fs::path folder = fs::temp_directory_path(error);
    std::string name = (error ? fs::path("/tmp") : folder) / "wattline-calibrate-XXXXXX";
    if (::mkdtemp(name.data()) == nullptr)
      throw Error::in_file(name, errno_text(errno), "set TMPDIR, or give a folder with --keep-run");
    return path_ = name;
  }

 private:
  fs::path path_;
};

void check_new_run(const fs::path& run) {
  constexpr const char* remedy = "give --keep-run a new or empty folder";
  if (run.empty()) throw Error("--keep-run has an empty name", remedy);
  std::error_code error;
  if (fs::exists(run, error) && !(fs::is_directory(run, error) && fs::is_empty(run, error)))
    throw Error::in_file(run.string(), "it exists already", remedy);
  fs::path nearest = fs::absolute(run);
  while (!fs::exists(nearest, error) && nearest.has_relative_path()) nearest = nearest.parent_path();
  if (::access((nearest / ".").c_str(), W_OK | X_OK) != 0)
    throw Error::in_file(run.string(), errno_text(errno), remedy);
}

}  // namespace

CalibrationResult calibrate_from(const fs::path& input, const std::optional<fs::path>& regions,
                                 const ImportOptions& import) {
  if (is_run_folder(input) || is_node_file(input))
    return calibrate_run(input, regions, import, input.string());
  std::vector<Recording> recordings = import_recordings(input, import);
  NodeCalibrations nodes(recordings.size(), regions, import);
  for (Recording& recording : recordings) nodes.add(std::move(recording));
  return std::move(nodes).finish(input.string());
}

CalibrationResult calibrate_live(const WaveOptions& options, const std::optional<fs::path>& kept_run,
                                 const std::function<void(std::string_view)>& notify) {
  if (kept_run) check_new_run(*kept_run);
  TemporaryRun temporary;
  const auto run = [&] { return kept_run ? *kept_run : temporary.path(); };
  record_waves(options, run, notify);
  return calibrate_run(run(), std::nullopt, {}, kept_run ? kept_run->string() : "the recording");
}

Calibration load_calibration(const fs::path& file) {
  return read_calibration_file(file);
}

void check_can_save_calibration(const fs::path& file) {
  check_calibration_target(file);
}

void save_calibration(const fs::path& file, std::string_view document) {
  write_calibration_file(file, document);
}

}  // namespace wattline
