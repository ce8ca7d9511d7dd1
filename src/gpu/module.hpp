#pragma once

#include <cstdint>

// What lib/libwattline-cuda.so exports. It drives one device, from one thread. Each function gives null, or
// why it failed in a text that lasts until the next call.
extern "C" {

/// Opens the device whose UUID occurs in `uuids`, in lower case. The load is compiled, but not yet run.
const char* wattline_load_open(const char* uuids);

/// Keeps the device busy for about this long, and returns when it is idle again.
const char* wattline_load_burn(std::int64_t nanoseconds);
}
