#include "analysis/memory/node_use.hpp"

#include <ranges>

namespace wattline {
namespace {

/// One shared file, as all ranks of a node map it.
class SharedFile {
 public:
  void add(const SharedSegment& segment) {
    const double offset = stored_bytes(segment.offset);
    stretches_.emplace_back(offset, offset + stored_bytes(segment.size.mapped));
    proportional_ += stored_bytes(segment.size.proportional);
    largest_resident_ = std::max(largest_resident_, stored_bytes(segment.size.resident));
    is_mpi_ = is_mpi_ || segment.is_mpi;
  }

  bool is_mpi() const { return is_mpi_; }

  /// Ranks are read at different moments, so their proportional sizes add up only roughly.
  Footprint once() {
    std::ranges::sort(stretches_);
    double mapped = 0;
    double covered = 0;
    for (const auto& [from, to] : stretches_) {
      mapped += std::max(to - std::max(from, covered), 0.0);
      covered = std::max(covered, to);
    }
    return {mapped, std::min(std::max(proportional_, largest_resident_), mapped)};
  }

 private:
  std::vector<std::pair<double, double>> stretches_;
  double proportional_ = 0;
  double largest_resident_ = 0;
  bool is_mpi_ = false;
};

const Mappings* latest_mappings(const RankMemory& rank, bool with_segments) {
  for (const MemorySample& sample : std::views::reverse(rank.samples)) {
    if (sample.mappings && (!with_segments || !sample.mappings->segments.empty())) return &*sample.mappings;
  }
  return nullptr;
}

void add(Footprint& sum, const Footprint& part) {
  sum.mapped += part.mapped;
  sum.resident += part.resident;
}

void add(Amount& sum, const Amount& part) {
  sum.now += part.now;
  sum.peak += part.peak;
}

void add(double& sum, double part) {
  sum += part;
}

template <typename Part>
void add(std::optional<Part>& sum, const std::optional<Part>& part) {
  if (!part) sum.reset();
  if (sum && part) add(*sum, *part);
}

void add_mappings(std::span<const RankMemory* const> ranks, JointUse& use) {
  std::map<std::string, SharedFile> files;
  double own = 0;
  double code = 0;
  double mpi_proportional = 0;
  double app_proportional = 0;
  bool segments_are_old = false;
  for (const RankMemory* rank : ranks) {
    const Mappings* mappings = latest_mappings(*rank, false);
    if (mappings == nullptr) return;
    own += stored_bytes(mappings->anonymous.resident) + stored_bytes(mappings->stack.resident) +
           stored_bytes(mappings->wattline.proportional);
    code += stored_bytes(mappings->files.proportional);
    mpi_proportional += stored_bytes(mappings->mpi_shared.proportional);
    app_proportional += stored_bytes(mappings->app_shared.proportional);
    if (mappings->mpi_shared.mapped <= 0 && mappings->app_shared.mapped <= 0) continue;
    const Mappings* listed = latest_mappings(*rank, true);
    if (listed == nullptr) return;
    segments_are_old = segments_are_old || listed != mappings;
    for (const SharedSegment& segment : listed->segments) files[segment.id].add(segment);
  }
  Footprint mpi;
  Footprint app;
  for (auto& [id, file] : files) add(file.is_mpi() ? mpi : app, file.once());
  if (segments_are_old) {
    mpi.resident = std::min(std::max(mpi.resident, mpi_proportional), mpi.mapped);
    app.resident = std::min(std::max(app.resident, app_proportional), app.mapped);
  }
  use.mpi_shared = mpi;
  use.app_shared = app;
  use.files_resident = code;
  use.resident = own + code + mpi.resident + app.resident;
}

}  // namespace

JointUse joint_use(std::span<const RankMemory* const> ranks) {
  JointUse use{.mpi_heap = Amount{}, .app_heap = Amount{}};
  for (const RankMemory* rank : ranks) {
    const std::optional<HeapUse> heap = last_use(std::span(rank->samples).last(1)).heap;
    add(use.mpi_heap, heap ? std::optional(heap->mpi) : std::nullopt);
    add(use.app_heap, heap ? std::optional(heap->app) : std::nullopt);
  }
  add_mappings(ranks, use);
  return use;
}

JointUse total_use(std::span<const NodeUse> nodes) {
  JointUse total = nodes.front().use;
  for (const NodeUse& node : nodes.subspan(1)) {
    add(total.mpi_heap, node.use.mpi_heap);
    add(total.app_heap, node.use.app_heap);
    add(total.mpi_shared, node.use.mpi_shared);
    add(total.app_shared, node.use.app_shared);
    add(total.files_resident, node.use.files_resident);
    add(total.resident, node.use.resident);
  }
  return total;
}

std::map<std::string, LimitUse> limit_uses(std::span<const MemoryLimit> readings) {
  std::map<std::string, LimitUse> groups;
  const auto raise = [](std::optional<double>& most, std::optional<std::int64_t> value) {
    if (value) most = std::max(most.value_or(0), stored_bytes(*value));
  };
  for (const MemoryLimit& reading : readings) {
    if (reading.limit <= 0) continue;
    LimitUse& use = groups[reading.group];
    use.group = reading.group;
    use.limit = stored_bytes(reading.limit);
    use.usage = std::max(use.usage, stored_bytes(reading.usage));
    raise(use.peak_usage, reading.peak_usage);
    raise(use.oom_kills, reading.oom_kills);
  }
  return groups;
}

}  // namespace wattline
