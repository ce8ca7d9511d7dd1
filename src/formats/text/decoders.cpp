#include "formats/text/decoders.hpp"

#include <zlib.h>
#include <zstd.h>

#include <new>
#include <string_view>
#include <utility>
#include <vector>

#include "base/error.hpp"
#include "base/formatted.hpp"
#include "formats/limits.hpp"

namespace wattline::formats {
namespace {

/// Feeds a decoder from another source, a block at a time.
class Decoder : public ByteSource {
 public:
  Decoder(std::unique_ptr<ByteSource> source, std::string file)
      : source_(std::move(source)), file_(std::move(file)) {}

  std::size_t read(std::span<char> buffer) final {
    while (true) {
      // A decoder may hold output back, so it is asked once more after the input has ended.
      if (pending_.empty() && !drained_) {
        pending_ = std::span(block_).first(source_->read(block_));
        drained_ = pending_.empty();
        taken_ += pending_.size();
      }
      const std::size_t produced = decode(pending_, buffer);
      given_ += produced;
      refuse_beyond_limits();
      if (produced > 0 || drained_) return produced;
    }
  }
  bool cut() const final { return unfinished() || source_->cut(); }

 protected:
  Error damaged(std::string_view format, const char* detail) const {
    return Error::in_file(file_,
                          formatted("its {} data is damaged ({})", format, detail ? detail : "no detail"),
                          "copy the file again");
  }

 private:
  void refuse_beyond_limits() const {
    if (given_ > limits::most_unpacked_bytes)
      throw Error::in_file(file_, "it unpacks to more than 1 TiB", "split it");
    if (given_ > limits::freely_unpacked_bytes && given_ / limits::highest_compression > taken_) {
      throw Error::in_file(file_,
                           formatted("it unpacks to more than {} times its size, which no log does",
                                     limits::highest_compression),
                           "if it is one, unpack it first");
    }
  }

  /// Takes bytes off the front of `input` and says how many it wrote.
  virtual std::size_t decode(std::span<char>& input, std::span<char> output) = 0;
  virtual bool unfinished() const = 0;

  std::unique_ptr<ByteSource> source_;
  std::string file_;
  std::uint64_t taken_ = 0;
  std::uint64_t given_ = 0;
  std::vector<char> block_ = std::vector<char>(std::size_t{1} << 16U);
  std::span<char> pending_;
  bool drained_ = false;
};

class GzipDecoder final : public Decoder {
 public:
  GzipDecoder(std::unique_ptr<ByteSource> source, std::string file)
      : Decoder(std::move(source), std::move(file)) {
    constexpr int expect_gzip_header = 16;
    if (inflateInit2(&stream_, MAX_WBITS + expect_gzip_header) != Z_OK) throw std::bad_alloc();
  }
  GzipDecoder(const GzipDecoder&) = delete;
  GzipDecoder& operator=(const GzipDecoder&) = delete;
  ~GzipDecoder() override { inflateEnd(&stream_); }

 private:
  std::size_t decode(std::span<char>& input, std::span<char> output) override {
    if (member_ended_ && input.empty()) return 0;
    if (member_ended_) inflateReset(&stream_);  // `gzip >>` appends members.
    stream_.next_in = reinterpret_cast<Bytef*>(input.data());
    stream_.avail_in = static_cast<uInt>(input.size());
    stream_.next_out = reinterpret_cast<Bytef*>(output.data());
    stream_.avail_out = static_cast<uInt>(output.size());
    const int status = inflate(&stream_, Z_NO_FLUSH);
    if (status != Z_OK && status != Z_STREAM_END && status != Z_BUF_ERROR) {
      throw damaged("gzip", stream_.msg);
    }
    member_ended_ = status == Z_STREAM_END;
    input = input.last(stream_.avail_in);
    return output.size() - stream_.avail_out;
  }
  bool unfinished() const override { return !member_ended_; }

  z_stream stream_{};
  bool member_ended_ = false;
};

class ZstdDecoder final : public Decoder {
 public:
  ZstdDecoder(std::unique_ptr<ByteSource> source, std::string file)
      : Decoder(std::move(source), std::move(file)) {
    if (!context_) throw std::bad_alloc();
  }

 private:
  std::size_t decode(std::span<char>& input, std::span<char> output) override {
    if (frame_ended_ && input.empty()) return 0;
    ZSTD_inBuffer from{input.data(), input.size(), 0};
    ZSTD_outBuffer to{output.data(), output.size(), 0};
    const std::size_t status = ZSTD_decompressStream(context_.get(), &to, &from);
    if (ZSTD_isError(status) != 0) throw damaged("zstd", ZSTD_getErrorName(status));
    frame_ended_ = status == 0;
    input = input.subspan(from.pos);
    return to.pos;
  }
  bool unfinished() const override { return !frame_ended_; }

  std::unique_ptr<ZSTD_DCtx, std::size_t (*)(ZSTD_DCtx*)> context_{ZSTD_createDCtx(), ZSTD_freeDCtx};
  bool frame_ended_ = false;
};

void append_utf8(std::string& text, char32_t point) {
  const unsigned trailing = point < 0x80 ? 0 : (point < 0x800 ? 1 : (point < 0x10000 ? 2 : 3));
  const char32_t lead = trailing == 0 ? 0 : 0xFF80U >> trailing;
  text += static_cast<char>(lead | (point >> (6 * trailing)));
  for (unsigned left = trailing; left > 0; --left) {
    text += static_cast<char>(0x80U | ((point >> (6 * (left - 1))) & 0x3FU));
  }
}

// Written out because iconv needs conversion modules, which small containers lack.
class Utf16Decoder final : public Decoder {
 public:
  Utf16Decoder(std::unique_ptr<ByteSource> source, std::string file, std::endian order)
      : Decoder(std::move(source), std::move(file)), order_(order) {}

 private:
  std::size_t decode(std::span<char>& input, std::span<char> output) override {
    for (; !input.empty() && text_.size() < output.size(); input = input.subspan(1)) {
      const char32_t byte = static_cast<unsigned char>(input.front());
      if (half_read_) add_unit(order_ == std::endian::big ? (first_ << 8U) | byte : (byte << 8U) | first_);
      first_ = byte;
      half_read_ = !half_read_;
    }
    const std::size_t count = text_.copy(output.data(), output.size());
    text_.erase(0, count);
    return count;
  }
  bool unfinished() const override { return half_read_; }

  void add_unit(char32_t unit) {
    const char32_t high = std::exchange(high_surrogate_, 0);
    if ((unit & 0xFC00U) == 0xD800) {
      high_surrogate_ = unit;
    } else if ((unit & 0xFC00U) == 0xDC00 && high != 0) {
      append_utf8(text_, 0x10000 + ((high & 0x3FFU) << 10U) + (unit & 0x3FFU));
    } else {
      append_utf8(text_, unit);
    }
  }

  std::endian order_;
  std::string text_;
  char32_t first_ = 0;
  char32_t high_surrogate_ = 0;
  bool half_read_ = false;
};

}  // namespace

std::unique_ptr<ByteSource> decode_gzip(std::unique_ptr<ByteSource> source, std::string file) {
  return std::make_unique<GzipDecoder>(std::move(source), std::move(file));
}

std::unique_ptr<ByteSource> decode_zstd(std::unique_ptr<ByteSource> source, std::string file) {
  return std::make_unique<ZstdDecoder>(std::move(source), std::move(file));
}

std::unique_ptr<ByteSource> decode_utf16(std::unique_ptr<ByteSource> source, std::string file,
                                         std::endian order) {
  return std::make_unique<Utf16Decoder>(std::move(source), std::move(file), order);
}

}  // namespace wattline::formats
