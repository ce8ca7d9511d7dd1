#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

#include "base/time.hpp"

namespace wattline::formats {

/// Shows how far a long read has come, on standard error if that is a terminal, and wipes the line
/// afterwards.
class ReadProgress {
 public:
  ReadProgress() = default;
  ReadProgress(const ReadProgress&) = delete;
  ReadProgress& operator=(const ReadProgress&) = delete;
  ~ReadProgress() { wipe(); }

  void start(const std::string& name, int descriptor);
  /// Zero bytes mean the end.
  void advance(std::size_t bytes);

 private:
  void wipe();

  std::string name_;
  std::uint64_t size_ = 0;  ///< Zero for a pipe.
  std::uint64_t read_ = 0;
  Nanos due_ = 0;
  std::size_t shown_width_ = 0;
  bool wanted_ = false;
};

}  // namespace wattline::formats
