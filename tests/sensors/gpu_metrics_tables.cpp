#include "sensors/gpu_metrics_tables.hpp"

#include <array>
#include <cstring>

namespace wattline::test {
namespace {

template <typename Number>
void put(std::string& table, std::size_t offset, Number number) {
  std::memcpy(table.data() + offset, &number, sizeof number);
}

template <typename Number>
void append_entry(std::string& table, std::uint64_t id, std::uint64_t type, std::uint64_t count,
                  Number number) {
  const std::size_t start = table.size();
  table.resize(start + 8 + count * sizeof number, '\xFF');
  put(table, start, std::uint64_t{3} << 24U | type << 20U | id << 10U | count);
  put(table, start + 8, number);
  ++table[4];
}

std::string tagged_table(const TableValues& values) {
  std::string table("\0\0\1\x09\0\0\0\0", 8);
  append_entry<std::uint16_t>(table, 0, 2, 1, 61);
  append_entry<std::uint16_t>(table, 1, 2, 1, 55);
  append_entry<std::uint16_t>(table, 3, 2, 1, values.watts);
  append_entry<std::uint16_t>(table, 4, 2, 1, 90);
  append_entry<std::uint16_t>(table, 5, 2, 1, 40);
  append_entry<std::uint8_t>(table, 900, 0, 3, 7);  // Unknown, and it leaves the rest unaligned.
  append_entry<std::uint64_t>(table, 7, 6, 1, values.energy);
  append_entry<std::uint32_t>(table, 11, 4, 1, values.power_residency);
  append_entry<std::uint16_t>(table, 33, 2, 8, 2100);
  append_entry<std::uint16_t>(table, 37, 2, 1, 1300);
  put(table, 0, static_cast<std::uint16_t>(table.size()));
  return table;
}

}  // namespace

std::string gpu_metrics_table(int content_revision, const TableValues& values) {
  if (content_revision == 9) return tagged_table(values);
  const auto of = [&](const std::array<std::size_t, 6>& by_revision) {
    return by_revision.at(content_revision - 3);
  };
  const bool is_mi200 = content_revision == 3;
  std::string table(of({120, 288, 360, 1664, 2208, 3872}), '\xFF');
  put(table, 0, static_cast<std::uint16_t>(table.size()));
  table[2] = 1;
  table[3] = static_cast<char>(content_revision);
  put<std::uint16_t>(table, is_mi200 ? 6 : 4, 61);
  put<std::uint16_t>(table, is_mi200 ? 8 : 6, 55);
  put<std::uint16_t>(table, is_mi200 ? 22 : 10, values.watts);
  put<std::uint16_t>(table, is_mi200 ? 16 : 12, 90);
  put<std::uint16_t>(table, is_mi200 ? 18 : 14, 40);
  put(table, of({24, 24, 88, 16, 24, 24}), values.energy);
  put<std::uint16_t>(table, of({54, 240, 312, 264, 296, 296}), 2100);
  put<std::uint16_t>(table, of({58, 280, 352, 304, 336, 336}), 1300);
  if (content_revision >= 6) put(table, content_revision == 6 ? 40 : 48, values.power_residency);
  return table;
}

}  // namespace wattline::test
