#include "formats/text/byte_source.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <string_view>
#include <utility>

#include "base/error.hpp"
#include "base/files.hpp"
#include "formats/text/decoders.hpp"
#include "formats/text/read_progress.hpp"

namespace wattline::formats {
namespace {

class FileSource final : public ByteSource {
 public:
  explicit FileSource(const std::filesystem::path& path)
      : name_(input_name(path)),
        file_(path == "-" ? dup(STDIN_FILENO) : open(path.c_str(), O_RDONLY | O_CLOEXEC)) {
    if (!file_) throw failure(errno);
    progress_.start(name_, file_.get());
  }

  std::size_t read(std::span<char> buffer) override {
    while (true) {
      const auto count = ::read(file_.get(), buffer.data(), buffer.size());
      if (count >= 0) {
        progress_.advance(static_cast<std::size_t>(count));
        return static_cast<std::size_t>(count);
      }
      if (errno != EINTR) throw failure(errno);
    }
  }
  bool cut() const override { return false; }

 private:
  Error failure(int error_number) const {
    return Error::in_file(name_, "cannot be read: " + errno_text(error_number), "check the path");
  }

  std::string name_;
  UniqueFd file_;
  ReadProgress progress_;
};

/// Shows the first bytes of a source without losing them.
class Peeked final : public ByteSource {
 public:
  explicit Peeked(std::unique_ptr<ByteSource> source) : source_(std::move(source)), start_(4, '\0') {
    std::size_t filled = 0;
    while (filled < start_.size() && !ended_) {
      const std::size_t count = source_->read(std::span(start_).subspan(filled));
      ended_ = count == 0;
      filled += count;
    }
    start_.resize(filled);
  }

  std::string_view start() const { return start_; }
  bool skip(std::string_view mark) {
    const bool found = start_.starts_with(mark);
    if (found) start_.erase(0, mark.size());
    return found;
  }

  std::size_t read(std::span<char> buffer) override {
    if (start_.empty()) return ended_ ? 0 : source_->read(buffer);
    const std::size_t count = start_.copy(buffer.data(), buffer.size());
    start_.erase(0, count);
    return count;
  }
  bool cut() const override { return source_->cut(); }

 private:
  std::unique_ptr<ByteSource> source_;
  std::string start_;
  bool ended_ = false;
};

std::unique_ptr<ByteSource> decompressed(const std::filesystem::path& path) {
  constexpr std::string_view pzstd_mark = "P*M\x18";  // A skippable frame comes first.
  auto source = std::make_unique<Peeked>(std::make_unique<FileSource>(path));
  if (source->start().starts_with("\x1f\x8b")) return decode_gzip(std::move(source), input_name(path));
  if (source->start() == "\x28\xb5\x2f\xfd" || source->start() == pzstd_mark)
    return decode_zstd(std::move(source), input_name(path));
  return source;
}

/// Two ASCII characters whose zero bytes are at `zero` and two further on.
bool is_unmarked_utf16(std::string_view start, std::size_t zero) {
  return start.size() == 4 && start[zero] == 0 && start[zero + 2] == 0 && start[1 - zero] != 0 &&
         start[3 - zero] != 0;
}

}  // namespace

std::string input_name(const std::filesystem::path& path) {
  return path == "-" ? "standard input" : path.string();
}

std::unique_ptr<ByteSource> open_decoded(const std::filesystem::path& path) {
  auto source = std::make_unique<Peeked>(decompressed(path));
  if (source->skip("\xff\xfe") || is_unmarked_utf16(source->start(), 1)) {
    return decode_utf16(std::move(source), input_name(path), std::endian::little);
  }
  if (source->skip("\xfe\xff") || is_unmarked_utf16(source->start(), 0)) {
    return decode_utf16(std::move(source), input_name(path), std::endian::big);
  }
  source->skip("\xef\xbb\xbf");
  return source;
}

}  // namespace wattline::formats
