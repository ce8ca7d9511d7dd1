#include "record/file_writer.hpp"

#include <unistd.h>

#include <cerrno>

#include "base/error.hpp"

namespace wattline {

FileWriter::FileWriter(std::function<UniqueFd()> open) {
  thread_ = std::thread([this, open = std::move(open)] {
    try {
      write_queue(open());
    } catch (const std::exception& error) {
      const std::lock_guard lock(mutex_);
      failure_ = error.what();
    }
  });
}

void FileWriter::append(std::string bytes) {
  if (bytes.empty()) return;
  {
    const std::lock_guard lock(mutex_);
    backlog_bytes_ += bytes.size();
    queue_.push_back(std::move(bytes));
  }
  changed_.notify_one();
}

void FileWriter::close() {
  {
    const std::lock_guard lock(mutex_);
    closing_ = true;
  }
  changed_.notify_one();
  if (thread_.joinable()) thread_.join();
}

std::size_t FileWriter::backlog_bytes() const {
  const std::lock_guard lock(mutex_);
  return backlog_bytes_;
}

std::optional<std::string> FileWriter::failure() const {
  const std::lock_guard lock(mutex_);
  return failure_;
}

void FileWriter::write_queue(UniqueFd file) {
  std::string bytes;
  while (true) {
    {
      std::unique_lock lock(mutex_);
      backlog_bytes_ -= bytes.size();
      changed_.wait(lock, [&] { return closing_ || !queue_.empty(); });
      if (queue_.empty()) break;
      bytes = std::move(queue_.front());
      queue_.pop_front();
    }
    if (!write_all(file.get(), bytes)) throw Error(errno_text(errno));
  }
  // A network file system may report a full disk only now.
  if (::close(file.release()) != 0 && errno != EINTR) throw Error(errno_text(errno));
}

}  // namespace wattline
