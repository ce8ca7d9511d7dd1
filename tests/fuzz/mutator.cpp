// Changes of single bytes seldom turn a number into another that is well formed and extreme, which is where
// overflows hide. So a third of all mutations swap a whole number.
#include <array>
#include <cstdint>
#include <random>
#include <string>
#include <string_view>

// NOLINTBEGIN(readability-identifier-naming): libFuzzer gives the names.
extern "C" std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t room);

extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size, std::size_t room,
                                               unsigned seed) {
  constexpr auto extremes = std::to_array<std::string_view>(
      {"0", "1", "0.000000001", "2147483648", "4499999999", "4499999999999999", "4499999999999999999",
       "9223372036854775807", "18446744073709551615", "1e308", "1e-320", "1e30"});
  constexpr std::string_view digits = "0123456789.";
  std::mt19937 random(seed);  // NOLINT(bugprone-random-generator-seed): libFuzzer's seed repeats a run.
  std::string text(reinterpret_cast<const char*>(data), size);
  const std::size_t digit = text.find_first_of(digits, random() % (size + 1));
  if (random() % 3 != 0 || digit == std::string::npos) return LLVMFuzzerMutate(data, size, room);
  const std::size_t first = text.find_last_not_of(digits, digit) + 1;
  text.replace(first, text.find_first_not_of(digits, digit) - first, extremes.at(random() % extremes.size()));
  if (random() % 4 == 0) text.insert(first, "-");
  return text.copy(reinterpret_cast<char*>(data), room);
}
// NOLINTEND(readability-identifier-naming)
