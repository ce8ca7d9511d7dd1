#pragma once

#include <cstddef>

#include "probe/mpi/binding.hpp"

namespace wattline::probe::mpi {

/// A function ignores arguments beyond its own, so two lengths serve all.
template <std::size_t Arguments>
inline constexpr std::size_t passed_words = Arguments <= 8 ? 8 : 14;

/// Calls the next definition of `symbol`, and records that under `row` unless the thread is in a call
/// already. `words` lie on the wrapper's stack.
Word intercept(Bindings& bindings, const char* symbol, const char* row, const Word* words, std::size_t count,
               const void* caller);

/// The next definition of `symbol` if calls to it are only forwarded; else null.
void* untraced_definition(Bindings& bindings, const char* symbol, const char* row, const void* caller);

}  // namespace wattline::probe::mpi
