#include "formats/traces/chrome/chrome_spans.hpp"

#include <algorithm>
#include <array>

#include "base/text.hpp"
#include "formats/table/numbers.hpp"

namespace wattline::formats {
namespace {

/// PyTorch's categories, with those of its early versions.
constexpr auto device_work =
    std::to_array<std::string_view>({"kernel", "gpu_memcpy", "gpu_memset", "memcpy", "memset"});
/// Drawn on a device's rows, but no work: a host range repeated over its kernels, waits, and the profiler's
/// own.
constexpr auto no_work = std::to_array<std::string_view>(
    {"gpu_user_annotation", "cuda_sync", "cuda_profiler_range", "cuda_event", "overhead"});

bool is_among(const auto& categories, std::string_view category) {
  return std::ranges::find(categories, to_lower(trim(category))) != categories.end();
}

/// The number in "/device:GPU:1", which is TensorFlow's and JAX's name for a GPU, or in rocprof's "GPU1".
std::optional<std::string> gpu_of_process(std::string_view name) {
  for (const std::string_view prefix : {"/device:GPU:", "GPU"}) {
    if (!name.starts_with(prefix)) continue;
    const auto rest = trim(name.substr(prefix.size()));
    if (const auto number = parse_integer(rest.substr(0, rest.find(' ')))) return std::to_string(*number);
  }
  return std::nullopt;
}

}  // namespace

bool ChromeSpans::add(const ChromeEvent& event) {
  if (event.phase == "M") note_metadata(event);
  if (event.phase.size() != 1 || !contains("XBEbeSF", event.phase) || is_among(no_work, event.category))
    return true;
  const bool is_whole = event.phase == "X" && !event.duration.empty();
  const auto start = exact_time(event.time, microsecond);
  const auto length = is_whole ? exact_time(event.duration, microsecond) : 0;
  const auto end = start && length >= 0 ? sum_of_times(*start, length.value_or(0)) : std::nullopt;
  if (!start || !end) return false;
  Trace& trace = builder_.trace();
  if (event.category == "Trace" && event.process != event.thread && contains(event.name, "Profiler")) {
    trace.window = {*start, *end};
    return true;
  }
  const bool is_begin = contains("XBbS", event.phase);
  if (is_begin && event.name.empty()) return false;

  const Span span{{*start, *end},
                  event.name.empty() ? Span::unnamed : builder_.name(event.name),
                  track_of(event, is_among(device_work, event.category)),
                  static_cast<std::uint64_t>(parse_integer(event.correlation).value_or(0))};
  if (event.name.starts_with("autograd::engine::")) trace.tracks[span.track].serves_main_thread = true;
  if (is_whole) {
    trace.spans.push_back(span);
  } else {
    edges_.push_back({span, is_begin, flow_of(event)});
  }
  return true;
}

void ChromeSpans::note_metadata(const ChromeEvent& event) {
  if (event.name == "process_name") process_names_[event.process] = event.given_name;
  if (event.name == "thread_name") thread_names_[{event.process, event.thread}] = event.given_name;
}

std::uint32_t ChromeSpans::track_of(const ChromeEvent& event, bool is_device_work) {
  if (is_device_work) {
    return builder_.track({.stream = event.stream.empty() ? event.thread : event.stream,
                           .device = event.device.empty() ? event.process : event.device,
                           .nests = false});
  }
  // PyTorch's first profiler timed operators on the device, one inside the other, with a row for each GPU.
  if (event.process == "CUDA functions") return builder_.track({.device = event.thread});
  const bool is_async = contains("beSF", event.phase);
  return builder_.track({.process = event.process, .thread = is_async ? "" : event.thread});
}

std::uint32_t ChromeSpans::flow_of(const ChromeEvent& event) {
  if (!contains("beSF", event.phase)) return 0;
  return flows_.try_emplace(event.category + '\0' + event.id, flows_.size() + 1).first->second;
}

void ChromeSpans::finish() {
  add_paired_edges(std::move(edges_), builder_.trace());
  adopt_device_processes();
}

void ChromeSpans::adopt_device_processes() {
  Trace& trace = builder_.trace();
  std::vector<bool> repeats_streams(trace.tracks.size());
  for (std::size_t index = 0; index < trace.tracks.size(); ++index) {
    Track& track = trace.tracks[index];
    const std::string& process = process_names_[track.process];
    const auto gpu = track.device ? std::nullopt : gpu_of_process(process);
    if (!gpu) continue;
    // Beside its streams, such a device has rows that sum them up, such as "XLA Ops" and "Steps".
    const std::string& thread = thread_names_[{track.process, track.thread}];
    repeats_streams[index] = process.starts_with('/') && !thread.empty() && !thread.starts_with("Stream");
    track = {.stream = track.thread, .device = gpu, .nests = false};
  }
  std::erase_if(trace.spans, [&](const Span& span) { return repeats_streams[span.track]; });
}

}  // namespace wattline::formats
