#pragma once

#include <string_view>

#include "formats/text/characters.hpp"

namespace wattline::formats {

/// Whether a user would call the file `name`: its path, or the first words of its last part, so that "rank1"
/// is "out/rank1_kernel_trace.csv" and not "rank10.json".
inline bool is_file_called(std::string_view file, std::string_view name) {
  for (const std::string_view text : {file, file.substr(file.rfind('/') + 1)}) {
    if (name.empty() || !text.starts_with(name)) continue;
    if (text.size() == name.size() || !(is_letter(text[name.size()]) || is_digit(text[name.size()])))
      return true;
  }
  return false;
}

}  // namespace wattline::formats
