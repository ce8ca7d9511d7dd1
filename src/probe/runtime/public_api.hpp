// The public header as the library itself needs it: exported, and without the callers' shortcuts.
#pragma once

#define WATTLINE_NO_INLINE
#pragma GCC visibility push(default)
#include "wattline/wattline.h"
#pragma GCC visibility pop
