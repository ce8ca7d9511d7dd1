#pragma once

#include <cstddef>
#include <stdexcept>
#include <string>
#include <string_view>

namespace wattline {

/// A failure that the user can act on. Its text is the one message that the command prints.
class Error : public std::runtime_error {
 public:
  /// "cause; remedy". The remedy may be empty.
  explicit Error(std::string_view cause, std::string_view remedy = {});

  /// "file: cause; remedy"
  static Error in_file(std::string_view file, std::string_view cause, std::string_view remedy = {});
  /// "file:line: cause; remedy"
  static Error at_line(std::string_view file, std::size_t line, std::string_view cause,
                       std::string_view remedy = {});
};

/// The system's words for an errno value.
std::string errno_text(int error_number);

}  // namespace wattline
