#include "sensors/sysfs/attributes.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <charconv>
#include <cstring>

#include "base/files.hpp"
#include "base/text.hpp"

namespace wattline::sysfs {

namespace fs = std::filesystem;

std::string text(const fs::path& file) {
  return std::string(trim(read_file(file).value_or("")));
}

std::optional<std::int64_t> integer(const fs::path& file) {
  const std::string content = text(file);
  if (!content.starts_with("0x")) return parse_integer(content);
  const auto value = parse_hex(content);
  return value ? std::optional(static_cast<std::int64_t>(*value)) : std::nullopt;
}

std::optional<std::uint64_t> parse_hex(std::string_view digits) {
  if (digits.starts_with("0x")) digits.remove_prefix(2);
  std::uint64_t value = 0;
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), value, 16);
  return error == std::errc() && end == digits.data() + digits.size() ? std::optional(value) : std::nullopt;
}

std::optional<int> number_between(std::string_view text, std::string_view prefix, std::string_view suffix) {
  if (!text.starts_with(prefix)) return std::nullopt;
  text.remove_prefix(prefix.size());
  if (!text.ends_with(suffix)) return std::nullopt;
  text.remove_suffix(suffix.size());
  constexpr std::int64_t largest = 1 << 20;
  const auto number = parse_integer(text);
  if (!number || *number < 0 || *number > largest) return std::nullopt;
  return static_cast<int>(*number);
}

std::vector<int> parse_cpu_list(std::string_view list) {
  std::vector<int> cpus;
  for (const std::string_view range : split(list, ',')) {
    const auto ends = split(range, '-');
    const auto first = number_between(ends.front(), "");
    const auto last = number_between(ends.back(), "");
    if (!first || !last) return {};
    for (int cpu = *first; cpu <= *last; ++cpu) cpus.push_back(cpu);
  }
  return cpus;
}

std::vector<fs::path> entries(const fs::path& folder, std::string_view prefix) {
  std::vector<fs::path> found;
  std::error_code error;
  for (fs::directory_iterator entry(folder, error); !error && entry != fs::directory_iterator();
       entry.increment(error)) {
    if (entry->path().filename().native().starts_with(prefix)) found.push_back(entry->path());
  }
  std::ranges::sort(
      found, [](const fs::path& a, const fs::path& b) { return ::strverscmp(a.c_str(), b.c_str()) < 0; });
  return found;
}

bool present(const fs::path& path) {
  std::error_code error;
  return fs::exists(path, error);
}

fs::path resolved(const fs::path& path) {
  std::error_code error;
  fs::path real = fs::canonical(path, error);
  return error ? path : real;
}

int read_error(const fs::path& file) {
  const UniqueFd opened(::open(file.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  char byte = 0;
  return opened && (::read(opened.get(), &byte, 1) >= 0 || errno == EAGAIN) ? 0 : errno;
}

}  // namespace wattline::sysfs
