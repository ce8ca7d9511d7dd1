#include "record/memory/smaps.hpp"

#include <algorithm>
#include <array>
#include <charconv>

#include "base/text.hpp"

namespace wattline {
namespace {

/// For segments that appear after MPI_Init: windows, and peers that are connected on first use.
constexpr auto mpi_segment_names = std::to_array<std::string_view>(
    {"vader_segment", "sm_segment", "osc_sm",           "osc_rdma",  "open_mpi", "/ompi.",    "/pmix",
     "mpich_",        "/ucx_shm",   "/psm2_shm",        "/psm3_shm", "/psm_shm", "Intel_MPI", "/mv2_",
     "/mvp_",         "/fi_shm",    "/dev/infiniband/", "/dev/hfi",  "/dev/cxi", "/dev/xpmem"});

std::string_view next_word(std::string_view& line) {
  line = trim(line);
  const std::string_view word = line.substr(0, line.find(' '));
  line.remove_prefix(word.size());
  return word;
}

std::int64_t number_in(std::string_view word, int base) {
  std::int64_t value = 0;
  std::from_chars(word.data(), word.data() + word.size(), value, base);
  return std::clamp<std::int64_t>(value, 0, std::int64_t{1} << 46);
}

MappedRange range_from(std::string_view line) {
  next_word(line);
  const std::string_view rights = next_word(line);
  MappedRange range{.offset = number_in(next_word(line), 16),
                    .is_shared = rights.ends_with('s'),
                    .is_accessible = !rights.starts_with("---")};
  range.file_id = next_word(line);
  range.file_id += ' ';
  range.file_id += next_word(line);
  if (line.ends_with(" (deleted)")) line.remove_suffix(10);
  range.name = trim(line);
  // System V segments all lie on one device, with ids for inodes that other shared memory has too.
  if (range.name.starts_with("/SYSV")) range.file_id += " sysv";
  return range;
}

void add(Mapped& sum, const MappedRange& range) {
  // Address space that is only reserved, as by malloc's arenas, takes nothing and never may.
  if (range.is_accessible) sum.mapped += range.size.mapped;
  sum.resident += range.size.resident;
  sum.proportional += range.size.proportional;
}

}  // namespace

std::vector<MappedRange> parse_smaps(std::string_view text) {
  std::vector<MappedRange> ranges;
  for (const std::string_view line : split(text, '\n')) {
    std::string_view rest = line;
    const std::string_view key = next_word(rest);
    if (!key.empty() && !key.ends_with(':')) ranges.push_back(range_from(line));
    if (ranges.empty()) continue;
    MappedRange& range = ranges.back();
    const auto bytes = [&] {
      return std::min<std::int64_t>(number_in(next_word(rest), 10), std::int64_t{1} << 36) * 1024;
    };
    if (key == "Size:") range.size.mapped = bytes();
    if (key == "Rss:") range.size.resident += bytes();
    if (key == "Pss:") range.size.proportional += bytes();
    // Huge pages of hugetlbfs are in neither of those two.
    if (key == "Private_Hugetlb:" || key == "Shared_Hugetlb:") {
      const std::int64_t huge = bytes();
      range.size.resident += huge;
      range.size.proportional += huge;
    }
    if (key == "VmFlags:")
      range.is_probe_table = contains(rest, " dd") && contains(rest, " nh") && range.name.empty();
  }
  return ranges;
}

std::set<std::string> shared_files_in(const std::vector<MappedRange>& ranges) {
  std::set<std::string> files;
  for (const MappedRange& range : ranges) {
    if (range.is_shared) files.insert(range.file_id);
  }
  return files;
}

Mappings sort_mappings(const std::vector<MappedRange>& ranges, const std::set<std::string>& mpi_files) {
  Mappings mappings;
  const bool mpi_uses_sysv =
      std::ranges::any_of(mpi_files, [](const std::string& id) { return id.ends_with("sysv"); });
  for (const MappedRange& range : ranges) {
    const std::string_view file_name = std::string_view(range.name).substr(range.name.rfind('/') + 1);
    if (range.is_probe_table || contains(range.name, "/wattline-rings-") ||
        file_name.starts_with("libwattline")) {
      add(mappings.wattline, range);
    } else if (range.is_shared) {
      const bool is_mpi =
          mpi_files.contains(range.file_id) || (mpi_uses_sysv && range.name == "/SYSV00000000") ||
          std::ranges::any_of(mpi_segment_names,
                              [&](std::string_view part) { return contains(range.name, part); });
      add(is_mpi ? mappings.mpi_shared : mappings.app_shared, range);
      add(mappings.segments.emplace_back(SharedSegment{range.file_id, range.name, range.offset, is_mpi}).size,
          range);
    } else if (range.name == "[stack]") {
      add(mappings.stack, range);
    } else {
      const bool is_anonymous = range.name.empty() || range.name == "[heap]" ||
                                range.name.starts_with("[anon") || range.name == "/anon_hugepage" ||
                                range.name == "/dev/zero";
      add(is_anonymous ? mappings.anonymous : mappings.files, range);
    }
  }
  return mappings;
}

}  // namespace wattline
