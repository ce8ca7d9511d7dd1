#include "record/ring_drain.hpp"

#include <algorithm>

#include "base/formatted.hpp"
#include "record/event_clock.hpp"
#include "record/launch.hpp"
#include "record/provenance.hpp"
#include "sensors/visibility.hpp"

namespace wattline {
namespace {

/// Counters of different cores, read without a fence, may disagree by far less than this.
constexpr std::uint64_t tick_tolerance = 10'000'000;

Warning damaged_ring() {
  return {"damaged-ring",
          "a thread's ring could not be read, so its regions are missing from then on; check the program for "
          "stray writes to memory"};
}

}  // namespace

/// Turns one ring's records into batches of events.
class RingDrain::Decoder {
 public:
  Decoder(RingDrain& drain, Ring& ring) : drain_(drain), ring_(ring) {}

  void name(wire::NameKind kind, std::string_view text) {
    ring_.activities.push_back(drain_.activity_for(kind, text));
  }

  void event(wire::Tag tag, std::uint32_t name, std::uint64_t ticks) {
    add(tag == wire::Tag::begin ? EventType::begin : EventType::end, ring_.activities[name], ticks);
  }

  void add(EventType type, std::uint32_t subject, std::uint64_t ticks) {
    drain_.batch_.push_back({static_cast<std::int64_t>(ticks), subject, type});
    if (drain_.batch_.size() == 4096) flush();
  }

  void flush() {
    if (drain_.batch_.empty()) return;
    drain_.encoder_.add_events(ring_.lane, stored_clock(drain_.tick_source_), drain_.batch_);
    drain_.batch_.clear();
  }

 private:
  RingDrain& drain_;
  Ring& ring_;
};

RingDrain::RingDrain(NodeEncoder& encoder, std::vector<Device> devices, wire::TickSource tick_source)
    : encoder_(encoder),
      devices_(std::move(devices)),
      tick_source_(tick_source),
      folder_(tick_source, allowed_variables()) {}

void RingDrain::drain() {
  adopt_new_files();
  for (auto& [number, process] : processes_) process.gone = !process.probed.alive();
  // A process may have published a ring just before it went.
  adopt_new_files();
  for (auto& [number, process] : processes_) drain_process(process, process.gone);
  std::erase_if(processes_, [](const auto& entry) { return entry.second.gone; });

  count_drops(folder_.board().lost_events, lost_);
  if (lost_ > 0) {
    warn_once(
        {"no-ring",
         "some threads could get no ring, so their regions are missing; each needs 1 MiB in /dev/shm, a "
         "free descriptor, and a file size limit above 1 MiB"});
  }
  if (folder_.board().mismatched_probes > 0) {
    warn_once({"probe-version",
               "a process uses a libwattline.so that does not fit this wattline, so its regions are missing; "
               "use the library that came with the command"});
  }
}

Nanos RingDrain::patience() const {
  if (monotonic_now() < busy_until_) return 5 * millisecond;
  // A million pairs a second fill a standard ring in 60 ms, and a process's first rings in twice that.
  for (const auto& [number, process] : processes_) {
    const auto is_standard = [](const Ring& ring) { return ring.view.capacity <= wire::standard_ring_words; };
    if (std::ranges::any_of(process.rings, is_standard)) return 30 * millisecond;
  }
  return 50 * millisecond;
}

void RingDrain::note_exit(pid_t process, std::uint64_t ticks) {
  adopt_new_files();
  for (auto& [number, known] : processes_) {
    if (known.lane.process == process && !known.gone_by) known.gone_by = ticks;
  }
}

void RingDrain::finish() {
  drain();
  if (processes_.empty()) return;
  warn_once({"background-processes",
             formatted("{} process(es) with regions outlived the command, so their later regions and energy "
                       "are missing; make the command wait for its children",
                       processes_.size())});
  for (auto& [number, process] : processes_) drain_process(process, true);
  processes_.clear();
}

void RingDrain::adopt_new_files() {
  const std::uint64_t published = folder_.board().published_files.load(std::memory_order_acquire);
  if (published == files_seen_) return;
  files_seen_ = published;
  const PublishedFiles files = list_published_files(folder());
  for (const std::uint64_t number : files.processes) find_or_adopt_process(number);
  for (const std::uint64_t number : files.rings) add_ring(number);
}

RingDrain::Process* RingDrain::find_or_adopt_process(std::uint64_t number) {
  if (const auto known = processes_.find(number); known != processes_.end()) return &known->second;
  auto probed = ProbedProcess::adopt(folder(), number);
  if (!probed) return nullptr;
  const Environment variables = probed->variables();
  Lane lane{.rank = rank_in(variables),
            .process = probed->file().process,
            .visible_devices = visible_devices(devices_, variables)};
  // If that process id is known, it has called exec, and its earlier threads were gone by now.
  for (auto& [other, earlier] : processes_) {
    if (earlier.lane.process == lane.process && !earlier.gone_by && !earlier.probed.alive()) {
      earlier.gone_by = probed->file().start_ticks;
    }
  }
  return &processes_.emplace(number, Process{std::move(*probed), std::move(lane)}).first->second;
}

void RingDrain::add_ring(std::uint64_t number) {
  Mapping mapping = adopt_ring(folder(), number);
  if (!mapping) return warn_once(damaged_ring());
  const auto view = wire::RingView::of(mapping.get(), mapping.get_deleter().bytes);
  Process* process = find_or_adopt_process(view.header->process_file);
  const std::uint64_t start = view.header->start_ticks;
  if (process == nullptr || start < first_ticks_ || start > ticks_now() + tick_tolerance) {
    // A ring with nothing in it comes from a process that was killed while making it.
    if (view.header->written != 0) warn_once(damaged_ring());
    return;
  }
  Lane lane = process->lane;
  lane.thread = view.header->thread;
  process->rings.push_back({std::move(mapping), view, {view, start}, encoder_.define_lane(lane)});
}

void RingDrain::drain_process(Process& process, bool ending) {
  std::optional<std::uint64_t> end;
  if (ending) {
    const std::uint64_t exited = process.probed.file().exit_ticks;
    end = std::min(ticks_now(), exited != 0 ? exited : process.gone_by.value_or(UINT64_MAX));
  }
  for (auto ring = process.rings.begin(); ring != process.rings.end();) {
    ring = drain_ring(*ring, end) ? std::next(ring) : process.rings.erase(ring);
  }
}

bool RingDrain::drain_ring(Ring& ring, std::optional<std::uint64_t> process_end) {
  // In this order: a thread that has ended has published everything, and all of that is in the past.
  const std::uint64_t thread_end = ring.view.header->end_ticks.load(std::memory_order_acquire);
  const std::uint64_t published = ring.reader.published();
  const std::uint64_t now = ticks_now();
  if (published - ring.reader.position() > ring.view.capacity / 16)
    busy_until_ = monotonic_now() + second / 4;

  Decoder decoder(*this, ring);
  const bool sound = ring.reader.read(published, now + tick_tolerance, decoder);
  if (sound) {
    count_drops(ring.view.header->dropped_events, ring.dropped);
  } else {
    warn_once(damaged_ring());
  }
  const bool ended = !sound || thread_end != 0 || process_end;
  if (ended) {
    const std::uint64_t end = !sound ? 0 : (thread_end != 0 ? thread_end : *process_end);
    decoder.add(EventType::lane_end, 0, std::max(std::min(end, now), ring.reader.ticks()));
  }
  decoder.flush();
  return !ended;
}

void RingDrain::count_drops(std::uint64_t total, std::uint64_t& counted) {
  if (total == counted) return;
  constexpr std::uint64_t beyond_belief = std::uint64_t{1} << 40;
  if (total - counted > beyond_belief) return warn_once(damaged_ring());
  encoder_.add_dropped_events(total - counted);
  counted = total;
}

ActivityIndex RingDrain::activity_for(wire::NameKind kind, std::string_view name) {
  ActivityKind stored = ActivityKind::region;
  if (kind == wire::NameKind::kernel) stored = ActivityKind::kernel;
  if (kind == wire::NameKind::mpi) stored = ActivityKind::mpi;
  const auto [entry, added] = activities_[stored].try_emplace(std::string(name));
  if (added) entry->second = encoder_.define_activity({entry->first, stored});
  return entry->second;
}

void RingDrain::warn_once(const Warning& warning) {
  if (std::ranges::count(warned_, warning) > 0) return;
  warned_.push_back(warning);
  encoder_.add_warning(warning);
}

}  // namespace wattline
