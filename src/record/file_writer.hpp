#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <optional>
#include <string>
#include <thread>

#include "base/files.hpp"

namespace wattline {

/// Appends to a file on a thread of its own, so that a slow file system holds up nobody.
class FileWriter {
 public:
  /// `open` runs on that thread, and may throw.
  explicit FileWriter(std::function<UniqueFd()> open);
  FileWriter(const FileWriter&) = delete;
  FileWriter& operator=(const FileWriter&) = delete;
  ~FileWriter() { close(); }

  void append(std::string bytes);
  /// Waits until everything is written, or has failed.
  void close();

  std::size_t backlog_bytes() const;
  /// Why writing has stopped, if it has.
  std::optional<std::string> failure() const;

 private:
  void write_queue(UniqueFd file);

  mutable std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<std::string> queue_;
  std::size_t backlog_bytes_ = 0;
  bool closing_ = false;
  std::optional<std::string> failure_;
  std::thread thread_;
};

}  // namespace wattline
