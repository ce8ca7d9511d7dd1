// The probe's performance variables, and their place among the library's.
#pragma once

#include <cstdint>

#include "probe/memory/mpit/host.hpp"

namespace wattline::probe::memory::mpit {

struct Variable {
  enum class Kind : std::uint8_t { level, peak, counter };

  const char* name;
  const char* description;
  Kind kind;
  int heap_call = 0;

  /// Since the process began.
  unsigned long long value() const;
};

/// What a client's index stands for: one of the probe's variables, one of the library's, or neither.
struct Indexed {
  const Variable* own = nullptr;
  int in_library = -1;
};

Indexed resolve_index(const Host& host, int index);

// These serve the MPI_T functions of their names. `next` is the definition that the probe hides.
int pvar_get_num(const Host& host, Function next, int* count);
int pvar_get_index(const Host& host, Function next, const char* name, int of_class, int* index);
int pvar_get_info(const Host& host, Function next, int index, char* name, int* name_length, int* verbosity,
                  int* of_class, void* datatype, void** enumeration, char* description,
                  int* description_length, int* binding, int* read_only, int* continuous, int* atomic);
int category_get_pvars(const Host& host, Function next, int category, int room, int* indices);

}  // namespace wattline::probe::memory::mpit
