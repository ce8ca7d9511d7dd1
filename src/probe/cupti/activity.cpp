#include "probe/cupti/activity.hpp"

#include <array>
#include <atomic>
#include <cerrno>
#include <cstdlib>
#include <initializer_list>

#include "probe/cupti/devices.hpp"
#include "probe/services.hpp"
#include "wire/ticks.hpp"

namespace wattline::cupti {
namespace {

const Api* cupti = nullptr;
std::atomic<bool> received_work = false;

std::uint64_t now() {
  return wire::read_ticks(wire::TickSource::monotonic);
}

/// CUPTI keeps a buffer while any kernel in it is unfinished, so a large one would make a kill lose much. A
/// small one that fills at once would wake its thread too often.
void on_buffer_wanted(std::uint8_t** buffer, std::size_t* bytes, std::size_t* most_records) {
  static std::atomic<std::uint64_t> last_request = 0;
  const std::uint64_t time = now();
  const bool in_haste = time - last_request.exchange(time) < 100'000'000;
  const int kept_errno = errno;
  const std::size_t size = std::size_t{1} << (in_haste ? 19 : 15);
  *buffer = static_cast<std::uint8_t*>(std::malloc(size));
  *bytes = *buffer != nullptr ? size : 0;
  *most_records = 0;
  errno = kept_errno;
}

const char* copy_name(std::uint8_t direction) {
  constexpr std::array names{"[CUDA memcpy]",      "[CUDA memcpy HtoD]", "[CUDA memcpy DtoH]",
                             "[CUDA memcpy HtoA]", "[CUDA memcpy AtoH]", "[CUDA memcpy AtoA]",
                             "[CUDA memcpy AtoD]", "[CUDA memcpy DtoA]", "[CUDA memcpy DtoD]",
                             "[CUDA memcpy HtoH]", "[CUDA memcpy PtoP]"};
  return names[direction < names.size() ? direction : 0];
}

/// False for work that has no times: it had not ended, or the device had no room to stamp it.
template <typename Work>
bool publish(const Work& work, const char* name) {
  if (work.start == 0 || work.end < work.start) return false;
  probe::services()->add_span({name != nullptr ? name : "(unnamed kernel)", device_identifiers(work.device),
                               work.stream, work.correlation, static_cast<std::int64_t>(work.start),
                               static_cast<std::int64_t>(work.end)});
  return true;
}

bool publish(const Record* record) {
  const auto* copy = reinterpret_cast<const CopyRecord*>(record);
  const auto* kernel = reinterpret_cast<const KernelRecord*>(record);
  switch (record->kind) {
    case concurrent_kernel_kind:
      return publish(*kernel, kernel->name);
    case copy_kind:
      return publish(*copy, copy_name(copy->direction));
    case fill_kind:
      return publish(*copy, "[CUDA memset]");
    case peer_copy_kind:
      return publish(*reinterpret_cast<const PeerCopyRecord*>(record), "[CUDA memcpy PtoP]");
  }
  return true;
}

void on_buffer_done(void* context, std::uint32_t stream, std::uint8_t* buffer, std::size_t /*bytes*/,
                    std::size_t used) {
  const int kept_errno = errno;
  learn_devices();
  std::size_t lost = 0;
  if (cupti->take_dropped(context, stream, &lost) != success) lost = 0;
  for (Record* record = nullptr; used > 0 && cupti->next_record(buffer, used, &record) == success;) {
    if (!publish(record)) ++lost;
  }
  if (used > 0) received_work = true;
  if (lost > 0) probe::services()->tell(wire::Fact::dropped_spans, lost);
  std::free(buffer);
  errno = kept_errno;
}

}  // namespace

Result receive_activity(const Api& api) {
  cupti = &api;
  const Result result = api.set_clock(now);
  return result != success ? result : api.set_buffers(on_buffer_wanted, on_buffer_done);
}

Result switch_activity(bool on) {
  auto* const change = on ? cupti->enable : cupti->disable;
  // The plain kernel kind would make kernels run one at a time.
  if (const Result result = change(concurrent_kernel_kind); result != success) return result;
  for (const Kind kind : {copy_kind, fill_kind, peer_copy_kind}) {
    if (change(kind) != success && on) {
      probe::services()->warn("copies-untraced",
                              "CUPTI would not trace some kinds of copy, so their energy is unattributed");
    }
  }
  return success;
}

bool has_received_work() {
  return received_work;
}

}  // namespace wattline::cupti
