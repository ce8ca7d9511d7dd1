#pragma once

#include <bit>
#include <memory>
#include <string>

#include "formats/text/byte_source.hpp"

namespace wattline::formats {

std::unique_ptr<ByteSource> decode_gzip(std::unique_ptr<ByteSource> source, std::string file);
std::unique_ptr<ByteSource> decode_zstd(std::unique_ptr<ByteSource> source, std::string file);
/// Gives UTF-8.
std::unique_ptr<ByteSource> decode_utf16(std::unique_ptr<ByteSource> source, std::string file,
                                         std::endian order);

}  // namespace wattline::formats
