#pragma once

#include <otf2/otf2.h>

#include <cstdint>
#include <exception>
#include <filesystem>
#include <memory>

namespace wattline::formats::otf2 {

struct ReaderCloser {
  void operator()(OTF2_Reader* reader) const { OTF2_Reader_Close(reader); }
};
using ReaderHandle = std::unique_ptr<OTF2_Reader, ReaderCloser>;

/// A reader of its own, which shares nothing with others and prints nothing. Throws `Error`.
ReaderHandle open_reader(const std::filesystem::path& anchor);

/// Whether a file of an archive exists and ends in OTF2's end mark. libotf2 does not check, and takes
/// whatever is in its buffer for the missing part.
bool ends_properly(const std::filesystem::path& file);

/// How many events the whole chunks of a cut event file hold.
std::uint64_t events_in_whole_chunks(const std::filesystem::path& file, std::uint64_t chunk_bytes);

/// Runs `action` on the `State` behind a callback's user data. An exception is kept in its `failure`, since
/// it must not cross the C library.
template <typename State, typename Action>
OTF2_CallbackCode guarded(void* user_data, const Action& action) noexcept {
  auto& state = *static_cast<State*>(user_data);
  try {
    action(state);
    return OTF2_CALLBACK_SUCCESS;
  } catch (...) {
    state.failure = std::current_exception();
    return OTF2_CALLBACK_INTERRUPT;
  }
}

}  // namespace wattline::formats::otf2
