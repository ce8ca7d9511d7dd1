#include "record/memory/watched_rank.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <span>

#include "base/formatted.hpp"
#include "base/text.hpp"
#include "record/memory/memory_limits.hpp"

namespace wattline {
namespace {

/// A block that was allocated behind the probe's back can take a level below zero when it is freed.
Level level_of(const wire::Gauge& gauge) {
  const std::int64_t now = std::max<std::int64_t>(gauge.level, 0);
  return {now, std::max<std::int64_t>(gauge.peak, now)};
}

std::string name_of(const wire::NamedGauge& gauge) {
  return {gauge.name, ::strnlen(gauge.name, sizeof(gauge.name))};
}

LevelsByName levels_of(std::span<const wire::NamedGauge> gauges, bool with_unused) {
  LevelsByName levels;
  for (const wire::NamedGauge& gauge : gauges) {
    if (gauge.name[0] != '\0' && (with_unused || gauge.peak > 0)) levels[name_of(gauge)] = level_of(gauge);
  }
  return levels;
}

bool differs(const Level& a, const Level& b) {
  const auto far = [](std::int64_t x, std::int64_t y) {
    return std::abs(x - y) > std::max<std::int64_t>(16384, x / 500);
  };
  return far(a.now, b.now) || far(a.peak, b.peak);
}

bool differs(const MemorySample& a, const MemorySample& b) {
  if (a.variables != b.variables || a.shared_made != b.shared_made) return true;
  if (a.heap.has_value() != b.heap.has_value() ||
      (a.resident && b.resident && differs(*a.resident, *b.resident)))
    return true;
  return a.heap && (differs(a.heap->mpi, b.heap->mpi) || differs(a.heap->app, b.heap->app));
}

std::string places_of(const std::vector<SharedSegment>& segments) {
  std::string places;
  for (const SharedSegment& segment : segments)
    places += formatted("{} {} {},", segment.id, segment.offset, segment.size.mapped);
  return places;
}

}  // namespace

std::optional<WatchedRank> WatchedRank::adopt(const std::filesystem::path& folder, std::uint64_t number) {
  const auto path = folder / formatted("{}{}", wire::memory_prefix, number);
  WatchedRank rank;
  rank.folder_ = folder;
  rank.number_ = number;
  rank.descriptor_.reset(::open(path.c_str(), O_RDWR | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK));
  ::unlink(path.c_str());
  rank.mapping_ = map_file(rank.descriptor_.get());
  if (!rank.mapping_ || rank.mapping_.get_deleter().bytes != sizeof(wire::MemoryFile)) return std::nullopt;
  const auto claimed = static_cast<pid_t>(rank.file().process);
  const std::string own_name = folder.filename() / path.filename();
  if (contains(read_file(formatted("/proc/{}/maps", claimed)).value_or(""), own_name + ' '))
    rank.process_id_ = claimed;
  return rank;
}

RankMemory WatchedRank::identity() const {
  RankMemory rank{.process = (file().process & 0xffffffff) | static_cast<std::int64_t>(number_ << 32)};
  if (const int rank_plus_one = file().rank_plus_one; rank_plus_one > 0) rank.rank = rank_plus_one - 1;
  if (const int size = file().world_size; size > 0) rank.world_size = size;
  return rank;
}

bool WatchedRank::is_alive() const {
  return ::flock(descriptor_.get(), LOCK_EX | LOCK_NB) != 0;
}

bool WatchedRank::is_done() const {
  return file().moment == wire::Moment::entering_finalize || !is_alive();
}

MemorySample WatchedRank::sample_of(const wire::HeapFigures& figures) const {
  MemorySample sample{.time = monotonic_now(), .variables = levels_of(figures.variables, true)};
  if (const std::uint32_t call = file().open_call; call < wire::most_calls)
    sample.open_call = name_of(file().now.by_call[call]);
  for (std::size_t call = 0; call < wire::most_calls; ++call) {
    if (const std::int64_t bytes = figures.shared_made[call]; bytes > 0)
      sample.shared_made[name_of(figures.by_call[call])] = bytes;
  }
  if (file().heap_unseen != 0) return sample;
  sample.heap = {level_of(figures.mpi), level_of(figures.app), levels_of(figures.by_call, false),
                 levels_of(figures.by_library, false)};
  for (std::size_t kind = 0; kind < wire::heap_call_count; ++kind)
    sample.heap->mpi_heap_calls[wire::heap_call_names[kind]] = figures.mpi_heap_calls[kind];
  return sample;
}

std::optional<std::vector<MappedRange>> WatchedRank::take_smaps(wire::Moment moment) const {
  const auto path =
      folder_ / formatted("{}{}-{}", wire::smaps_prefix, number_, static_cast<unsigned>(moment));
  const std::optional<std::string> text = read_file(path);
  ::unlink(path.c_str());
  return text ? std::optional(parse_smaps(*text)) : std::nullopt;
}

void WatchedRank::learn_what_init_mapped() {
  if (knows_init_ || file().moment < wire::Moment::after_init) return;
  knows_init_ = true;
  const auto before = take_smaps(wire::Moment::before_init);
  const auto after = take_smaps(wire::Moment::after_init);
  if (!before || !after) return;
  mpi_files_ = shared_files_in(*after);
  for (const std::string& earlier : shared_files_in(*before)) mpi_files_.erase(earlier);
  const Mapped from = sort_mappings(*before, {}).anonymous;
  const Mapped to = sort_mappings(*after, {}).anonymous;
  anonymous_from_init_ = {to.mapped - from.mapped, to.resident - from.resident,
                          to.proportional - from.proportional};
}

std::optional<Mappings> WatchedRank::mappings_of(
    const std::optional<std::vector<MappedRange>>& ranges) const {
  if (!ranges || ranges->empty()) return std::nullopt;
  Mappings mappings = sort_mappings(*ranges, mpi_files_);
  mappings.anonymous_from_init = anonymous_from_init_;
  return mappings;
}

std::optional<MemorySample> WatchedRank::sample(bool with_mappings) {
  const bool knew_init = knows_init_;
  learn_what_init_mapped();
  // What was read during MPI_Init lacks MPI's segments, and must not be the last word on a killed rank.
  with_mappings = with_mappings || knows_init_ != knew_init;
  file().variables_wanted = 1;
  std::optional<Mappings> mappings;
  if (with_mappings && process_id_ != 0) {
    mappings = mappings_of(parse_smaps(read_file(formatted("/proc/{}/smaps", process_id_)).value_or("")));
  }
  // After the mappings, so that it knows the call that made each of them.
  MemorySample sample = sample_of(file().now);
  if (process_id_ != 0) sample.resident = resident_size_of(process_id_);
  sample.mappings = std::move(mappings);
  // What was read while it finalized or died is partly torn down.
  if (is_done() || (stored_ && !sample.mappings && !differs(*stored_, sample))) return std::nullopt;
  if (sample.mappings) {
    const std::string places = places_of(sample.mappings->segments);
    if (std::exchange(stored_segments_, places) == places) sample.mappings->segments.clear();
  }
  stored_ = sample;
  return sample;
}

MemorySample WatchedRank::last_sample() {
  learn_what_init_mapped();
  const bool finalized = file().moment == wire::Moment::entering_finalize;
  MemorySample sample = sample_of(finalized ? file().at_finalize : file().now);
  if (finalized) {
    sample.moment = MemoryMoment::entering_finalize;
    sample.open_call.clear();
    sample.mappings = mappings_of(take_smaps(wire::Moment::entering_finalize));
    if (sample.mappings) {
      const std::int64_t now = sample.mappings->resident();
      sample.resident = {now, std::max(now, stored_ && stored_->resident ? stored_->resident->peak : 0)};
    }
  } else if (!is_alive()) {
    sample.moment = MemoryMoment::gone;
  }
  return sample;
}

}  // namespace wattline
