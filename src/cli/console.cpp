#include "cli/console.hpp"

#include <sys/ioctl.h>
#include <unistd.h>

#include <cerrno>

#include "base/environment.hpp"
#include "base/error.hpp"
#include "base/files.hpp"
#include "base/formatted.hpp"
#include "base/text.hpp"

namespace wattline {

void print_result(std::string_view text) {
  if (!write_all(STDOUT_FILENO, text)) throw Error::in_file("standard output", errno_text(errno));
}

void print_message(std::string_view message) {
  write_all(STDERR_FILENO, formatted("wattline: {}\n", printable(message)));
}

TerminalStyle terminal_style_of(int descriptor) {
  TerminalStyle style;
  if (::isatty(descriptor) == 0) return style;
  Environment environment = current_environment();
  style.colour = environment["NO_COLOR"].empty() && environment["TERM"] != "dumb";
  winsize size{};
  if (::ioctl(descriptor, TIOCGWINSZ, &size) == 0 && size.ws_col >= 40) style.columns = size.ws_col;
  return style;
}

}  // namespace wattline
