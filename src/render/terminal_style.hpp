#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace wattline {

struct TerminalStyle {
  bool colour = false;
  std::size_t columns = 120;

  std::string bold(std::string_view text) const { return styled("1", text); }
  std::string yellow(std::string_view text) const { return styled("33", text); }

 private:
  std::string styled(const std::string& code, std::string_view text) const {
    return colour ? "\x1b[" + code + "m" + std::string(text) + "\x1b[0m" : std::string(text);
  }
};

}  // namespace wattline
