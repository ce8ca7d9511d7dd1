// This process's side of the ring folder. It keeps no descriptor open, so the program may close any it likes.
// Call these under `Undisturbed`.
#pragma once

#include "probe/services.hpp"
#include "wire/folder.hpp"

namespace wattline::probe {

/// Maps the board of the recorder that the environment names. Null where there is none. Call it once.
wire::Board* connect_to_recorder();

/// Gives the calling thread a ring. Its header is null if there is no room for one.
wire::RingView open_ring();

/// Unmaps a closed ring to which `written` words went. The recorder can still read them.
void release_ring(wire::RingView ring, std::uint64_t written);

/// See `Services::share_file`.
SharedFile share_file(const char* prefix, const void* content, std::size_t bytes);

/// Tells the recorder when the process's threads ended.
void note_process_exit();

/// In the child of a fork: the next ring announces a new process.
void forget_parent_process();

}  // namespace wattline::probe
