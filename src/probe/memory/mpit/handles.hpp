// Sessions are the library's own, and hold handles of both the library and the probe.
#pragma once

#include "probe/memory/mpit/host.hpp"

namespace wattline::probe::memory::mpit {

/// The last client has finalized the interface.
void forget_sessions();

// These serve the MPI_T functions of their names. `next` is the definition that the probe hides.
int pvar_session_create(const Host& host, Function next, Word* session);
int pvar_session_free(const Host& host, Function next, Word* session);
int pvar_handle_alloc(const Host& host, Function next, Word session, int index, void* object, Word* handle,
                      int* count);
int pvar_handle_free(const Host& host, Function next, Word session, Word* handle);
int pvar_start(const Host& host, Function next, Word session, Word handle);
int pvar_stop(const Host& host, Function next, Word session, Word handle);
int pvar_reset(const Host& host, Function next, Word session, Word handle);
int pvar_read(const Host& host, Function next, Word session, Word handle, void* value);
int pvar_readreset(const Host& host, Function next, Word session, Word handle, void* value);
int pvar_write(const Host& host, Function next, Word session, Word handle, const void* value);

}  // namespace wattline::probe::memory::mpit
