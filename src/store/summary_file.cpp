#include "store/summary_file.hpp"

#include <sys/resource.h>

#include "store/bytes.hpp"
#include "store/chunk.hpp"

namespace wattline {

void write_summary(const std::filesystem::path& path, std::string_view key, std::string_view summary) {
  std::string payload;
  put_text(payload, key);
  put_text(payload, summary);
  std::string bytes;
  ChunkWriter().append(bytes, {ChunkType::summary}, payload);
  // Writing past `ulimit -f` would kill the process.
  rlimit limit{};
  if (::getrlimit(RLIMIT_FSIZE, &limit) == 0 && bytes.size() > limit.rlim_cur) return;
  replace_file(path, bytes);
}

std::optional<std::string> read_summary(const std::filesystem::path& path, std::string_view key) {
  try {
    ChunkFile file(path);
    const auto chunk = file.next();
    if (!chunk || chunk->label.type != ChunkType::summary) return std::nullopt;
    const std::string payload = file.payload(*chunk);
    ByteReader bytes(payload);
    if (bytes.text() != key) return std::nullopt;
    return std::string(bytes.text());
  } catch (const std::runtime_error&) {
    return std::nullopt;
  }
}

}  // namespace wattline
