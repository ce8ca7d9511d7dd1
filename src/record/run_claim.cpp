#include "record/run_claim.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <chrono>

#include "base/error.hpp"
#include "base/formatted.hpp"
#include "record/launch.hpp"
#include "store/node_reader.hpp"
#include "store/run_folder.hpp"

namespace wattline {
namespace {

namespace fs = std::filesystem;

/// Unset for a file that is damaged, or too new to have any.
std::optional<Provenance> provenance_of(const fs::path& file) {
  try {
    return read_provenance(file);
  } catch (const Error&) {
    return std::nullopt;
  }
}

bool is_locked(const fs::path& file) {
  const UniqueFd opened(::open(file.c_str(), O_RDONLY | O_CLOEXEC));
  return opened && ::flock(opened.get(), LOCK_SH | LOCK_NB) != 0 && errno == EWOULDBLOCK;
}

/// Locks do not reach across nodes on every file system, but a live recorder appends twice a second.
bool is_growing(const fs::path& file) {
  std::error_code error;
  const auto age = fs::file_time_type::clock::now() - fs::last_write_time(file, error);
  if (error || age > std::chrono::seconds(10)) return false;
  try {
    return !read_node_file(file).complete;
  } catch (const Error&) {
    return false;
  }
}

}  // namespace

RunClaim::RunClaim(RunTarget target, bool force, Provenance provenance)
    : target_(std::move(target)), provenance_(std::move(provenance)) {
  was_a_run_ = is_run_folder(target_.real_path);
  make_folder();
  judge_existing_files(force);
  node_file_ = node_file_path(target_.real_path, provenance_.step, provenance_.node);
  for (int part = 2; is_late_ && fs::exists(node_file_); ++part) {
    node_file_ =
        node_file_path(target_.real_path, formatted("{}-part{}", provenance_.step, part), provenance_.node);
  }
}

void RunClaim::make_folder() {
  const fs::path& path = target_.real_path;
  std::error_code error;
  target_.folder_is_new |= fs::create_directories(path, error);
  if (error.value() == ENOSPC || error.value() == EDQUOT) throw WriteFailure(error.message());
  if (!error && ::access(path.c_str(), W_OK | X_OK) != 0) error.assign(errno, std::generic_category());
  if (error) {
    throw Error::in_file(target_.shown.string(), formatted("cannot hold a run: {}", error.message()),
                         "choose another place with -o");
  }
  try {
    create_run_folder(path);
  } catch (const Error& failure) {
    if (!is_run_folder(path) && !fs::is_empty(path, error)) throw;
    withdraw();
    throw WriteFailure(failure.what());
  }
}

void RunClaim::judge_existing_files(bool force) {
  std::vector<fs::path> of_this_node;
  bool rank_is_repeated = false;
  for (const fs::path& file : list_node_files(target_.real_path)) {
    const auto other = provenance_of(file);
    const bool same_node = other && other->node == provenance_.node;
    // A file without provenance may be one that another node of this launch has only just made.
    const bool same_launch =
        target_.launch && (other ? other->step == provenance_.step
                                 : file.filename().string().starts_with(provenance_.step + "@"));
    if (same_launch && !same_node) continue;
    if (is_locked(file) || (!same_node && is_growing(file))) throw run_is_being_written(target_);
    (same_launch ? of_this_node : replaced_).push_back(file);
    rank_is_repeated |= same_launch && rank_in(other->environment) == rank_in(provenance_.environment);
  }
  // A rank that comes a second time is not late. It is a new command, in a script that the launcher started.
  if (rank_is_repeated && target_.named_by_user) {
    replaced_.insert(replaced_.end(), of_this_node.begin(), of_this_node.end());
  } else {
    is_late_ = !of_this_node.empty();
  }
  if (replaces_files() && !force) {
    throw Error::in_file(target_.shown.string(), "a run of this name exists",
                         "choose another name with -o, or replace it with --force");
  }
}

UniqueFd RunClaim::open_node_file() {
  if (replaces_files() && !target_.launch) {
    clear_run_folder(target_.real_path);
    create_run_folder(target_.real_path);
  } else {
    // Other nodes of the launch may have begun their new files.
    for (const fs::path& file : replaced_) {
      if (::unlink(file.c_str()) != 0 && errno != ENOENT)
        throw Error::in_file(file.string(), errno_text(errno));
      ::unlink(summary_path(file).c_str());
    }
  }
  UniqueFd file = create_node_file(node_file_);
  opened_ = true;
  ::flock(file.get(), LOCK_EX | LOCK_NB);
  return file;
}

void RunClaim::withdraw() const {
  if (opened_) ::unlink(node_file_.c_str());
  const fs::path& path = target_.real_path;
  try {
    if (was_a_run_ || (is_run_folder(path) && !list_node_files(path).empty())) return;
    if (is_run_folder(path)) clear_run_folder(path);
  } catch (const Error&) {
    return;  // What is left holds no recording, and so stands in nobody's way.
  }
  if (target_.folder_is_new) ::rmdir(path.c_str());
}

Error run_is_being_written(const RunTarget& target) {
  return Error::in_file(target.shown.string(), "this run is still being written",
                        "wait for it to end, or choose another name with -o");
}

}  // namespace wattline
