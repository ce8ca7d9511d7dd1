#pragma once

#include <array>

namespace wattline::nvtx {

/// Wide text as UTF-8, whatever the locale. What does not fit is cut off.
class Utf8 {
 public:
  explicit Utf8(const wchar_t* text);
  const char* c_str() const { return bytes_.data(); }

 private:
  std::array<char, 2048> bytes_;
};

/// A lasting copy, the same for equal texts: the handle of a domain or a registered string. Null without
/// memory.
const char* interned(const char* text);

}  // namespace wattline::nvtx
