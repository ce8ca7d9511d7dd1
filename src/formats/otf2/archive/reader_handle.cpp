#include "formats/otf2/archive/reader_handle.hpp"

#include <algorithm>
#include <array>
#include <cstdarg>
#include <fstream>
#include <mutex>
#include <span>
#include <system_error>

#include "base/error.hpp"

namespace wattline::formats::otf2 {
namespace {

OTF2_ErrorCode stay_silent(void*, const char*, std::uint64_t, const char*, OTF2_ErrorCode code, const char*,
                           va_list) {
  return code;
}

std::uint64_t size_of(const std::filesystem::path& file) {
  std::error_code failure;
  const auto size = std::filesystem::file_size(file, failure);
  return failure ? 0 : size;
}

bool read_at(const std::filesystem::path& file, std::uint64_t offset, std::span<char> bytes) {
  std::ifstream stream(file, std::ios::binary);
  return stream.seekg(static_cast<std::streamoff>(offset)).read(bytes.data(), std::ssize(bytes)).good();
}

}  // namespace

ReaderHandle open_reader(const std::filesystem::path& anchor) {
  static std::once_flag silenced;
  std::call_once(silenced, [] { OTF2_Error_RegisterCallback(stay_silent, nullptr); });
  if (anchor.extension() != ".otf2") {
    throw Error::in_file(anchor.string(), "is the anchor of an OTF2 archive under another name",
                         "give the archive's own .otf2 file, in its folder");
  }
  ReaderHandle reader(ends_properly(anchor) ? OTF2_Reader_Open(anchor.c_str()) : nullptr);
  if (!reader || OTF2_Reader_SetSerialCollectiveCallbacks(reader.get()) != OTF2_SUCCESS) {
    throw Error::in_file(anchor.string(), "is not an OTF2 anchor file that OTF2 " OTF2_VERSION " can open",
                         "check it with otf2-print");
  }
  return reader;
}

bool ends_properly(const std::filesystem::path& file) {
  constexpr std::array<char, 2> end_of_file_and_buffer{2, 1};
  // An anchor has a zero after the mark.
  const std::uint64_t mark_from_end = file.extension() == ".otf2" ? 3 : 2;
  const std::uint64_t size = size_of(file);
  std::array<char, 2> mark{};
  return size > mark_from_end && read_at(file, size - mark_from_end, mark) && mark == end_of_file_and_buffer;
}

std::uint64_t events_in_whole_chunks(const std::filesystem::path& file, std::uint64_t chunk_bytes) {
  // A chunk starts with its type, its byte order, and the numbers of its first and last event.
  constexpr char little_endian = 0x42;
  std::array<char, 18> header{};
  const std::uint64_t chunks = chunk_bytes == 0 ? 0 : size_of(file) / chunk_bytes;
  if (chunks == 0 || !read_at(file, (chunks - 1) * chunk_bytes, header)) return 0;
  const auto last_event = std::span(header).last(8);
  if (header[1] == little_endian) std::ranges::reverse(last_event);
  std::uint64_t count = 0;
  for (const char byte : last_event) count = (count << 8U) | static_cast<unsigned char>(byte);
  return count;
}

}  // namespace wattline::formats::otf2
