#include "base/error.hpp"

#include <system_error>

#include "base/formatted.hpp"

namespace wattline {

Error::Error(std::string_view cause, std::string_view remedy)
    : std::runtime_error(remedy.empty() ? std::string(cause) : formatted("{}; {}", cause, remedy)) {}

Error Error::in_file(std::string_view file, std::string_view cause, std::string_view remedy) {
  return Error(formatted("{}: {}", file, cause), remedy);
}

Error Error::at_line(std::string_view file, std::size_t line, std::string_view cause,
                     std::string_view remedy) {
  return Error(formatted("{}:{}: {}", file, line, cause), remedy);
}

std::string errno_text(int error_number) {
  return std::generic_category().message(error_number);
}

}  // namespace wattline
