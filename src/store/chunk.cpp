#include "store/chunk.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>
#include <zstd.h>

#include <array>
#include <bit>
#include <cerrno>
#include <cstring>
#include <new>

#include "base/error.hpp"
#include "store/bytes.hpp"

namespace wattline {
namespace {

constexpr std::string_view magic = "WLck";
constexpr std::uint32_t largest_payload = 256U << 20U;
constexpr int fastest_compression = 1;

enum class Codec : std::uint8_t { plain = 0, zstd = 1 };

struct Header {
  std::array<char, 4> magic;
  ChunkType type;
  Codec codec;
  Clock clock;
  std::uint32_t stored_size;
  std::uint32_t raw_size;
  std::int64_t earliest;
  std::uint32_t payload_checksum;
  std::uint32_t header_checksum;
};
static_assert(sizeof(Header) == 32 && std::endian::native == std::endian::little);

std::uint32_t checksum_of(std::string_view bytes) {
  return static_cast<std::uint32_t>(crc32_z(0, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size()));
}

std::string_view bytes_of(const Header& header) {
  return {reinterpret_cast<const char*>(&header), sizeof header};
}

std::uint32_t checksum_of(const Header& header) {
  return checksum_of(bytes_of(header).substr(0, offsetof(Header, header_checksum)));
}

}  // namespace

ChunkWriter::ChunkWriter() : compressor_(ZSTD_createCCtx(), ZSTD_freeCCtx) {
  if (!compressor_) throw std::bad_alloc();
}

void ChunkWriter::append(std::string& bytes, const ChunkLabel& label, std::string_view payload) {
  std::string packed(payload.size(), '\0');
  const std::size_t packed_size = ZSTD_compressCCtx(compressor_.get(), packed.data(), packed.size(),
                                                    payload.data(), payload.size(), fastest_compression);
  // Compression fails for lack of room exactly where it would not help.
  const bool compressed = ZSTD_isError(packed_size) == 0;
  const std::string_view stored = compressed ? std::string_view(packed).substr(0, packed_size) : payload;

  Header header{.type = label.type,
                .codec = compressed ? Codec::zstd : Codec::plain,
                .clock = label.clock,
                .stored_size = static_cast<std::uint32_t>(stored.size()),
                .raw_size = static_cast<std::uint32_t>(payload.size()),
                .earliest = label.earliest,
                .payload_checksum = checksum_of(stored)};
  magic.copy(header.magic.data(), magic.size());
  header.header_checksum = checksum_of(header);
  bytes += bytes_of(header);
  bytes += stored;
}

ChunkFile::ChunkFile(const std::filesystem::path& path)
    : path_(path), file_(::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK)) {
  struct stat status{};
  if (!file_ || ::fstat(file_.get(), &status) != 0) throw Error::in_file(path.string(), errno_text(errno));
  size_ = status.st_size;
}

std::optional<ChunkLocation> ChunkFile::next() {
  // A chunk that runs past the end is still being written, or was when its recorder died: it is no damage.
  while (position_ + sizeof(Header) <= size_) {
    Header header{.type = ChunkType::notes};
    const std::string bytes = read_at(position_, sizeof header);
    std::memcpy(&header, bytes.data(), bytes.size());
    if (!bytes.starts_with(magic) || header.header_checksum != checksum_of(header) ||
        header.stored_size > largest_payload || header.raw_size > largest_payload) {
      skip_to_next_magic();
      continue;
    }
    const ChunkLocation chunk{{header.type, header.clock, header.earliest},
                              position_ + sizeof header,
                              header.stored_size,
                              header.raw_size,
                              header.payload_checksum,
                              header.codec != Codec::plain};
    position_ = chunk.offset + chunk.stored_size;
    if (position_ > size_) break;
    if (checksum_of(read_at(chunk.offset, chunk.stored_size)) == chunk.checksum) return chunk;
    damaged_bytes_ += sizeof header + chunk.stored_size;
  }
  return std::nullopt;
}

std::string ChunkFile::payload(const ChunkLocation& chunk) const {
  std::string stored = read_at(chunk.offset, chunk.stored_size);
  if (!chunk.compressed) return stored;
  std::string raw(chunk.raw_size, '\0');
  if (ZSTD_decompress(raw.data(), raw.size(), stored.data(), stored.size()) != raw.size())
    throw MalformedChunk();
  return raw;
}

bool ChunkFile::starts_with_chunk() const {
  return read_at(0, magic.size()) == magic;
}

std::string ChunkFile::read_at(std::uint64_t offset, std::size_t size) const {
  std::string bytes(size, '\0');
  std::size_t filled = 0;
  while (filled < size) {
    const ssize_t count =
        ::pread(file_.get(), &bytes[filled], size - filled, static_cast<off_t>(offset + filled));
    if (count == 0) break;
    if (count < 0 && errno != EINTR) throw Error::in_file(path_.string(), errno_text(errno));
    if (count > 0) filled += count;
  }
  bytes.resize(filled);
  return bytes;
}

void ChunkFile::skip_to_next_magic() {
  constexpr std::size_t block_size = 4096;
  const std::uint64_t start = position_++;
  while (position_ < size_) {
    const std::size_t found = read_at(position_, block_size + magic.size()).find(magic);
    position_ += found == std::string::npos ? block_size : found;
    if (found != std::string::npos) break;
  }
  damaged_bytes_ += std::min(position_, size_) - start;
}

}  // namespace wattline
