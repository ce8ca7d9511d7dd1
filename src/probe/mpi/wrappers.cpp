// One wrapper for each symbol of functions.txt. Every argument of MPI is an integer or a pointer, which takes
// one register or one word of the stack. So a wrapper needs only their number, and serves every ABI.
#include "probe/mpi/intercept.hpp"

using wattline::probe::mpi::Bindings;
using wattline::probe::mpi::intercept;
using wattline::probe::mpi::passed_words;
using wattline::probe::mpi::untraced_definition;
using wattline::probe::mpi::Word;

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and names.
#define WATTLINE_LIST_8(type) type a1, type a2, type a3, type a4, type a5, type a6, type a7, type a8
#define WATTLINE_LIST_9(type) WATTLINE_LIST_8(type), type a9
#define WATTLINE_LIST_10(type) WATTLINE_LIST_9(type), type a10
#define WATTLINE_LIST_11(type) WATTLINE_LIST_10(type), type a11
#define WATTLINE_LIST_12(type) WATTLINE_LIST_11(type), type a12
#define WATTLINE_LIST_13(type) WATTLINE_LIST_12(type), type a13
#define WATTLINE_LIST_14(type) WATTLINE_LIST_13(type), type a14

#define WATTLINE_INTERCEPT(symbol, row, count)                       \
  const Word words[passed_words<count>] = {WATTLINE_LIST_##count()}; \
  return intercept(bindings, #symbol, #row, words, passed_words<count>, __builtin_return_address(0))

#define WATTLINE_WRAP(symbol, row, count)                                              \
  extern "C" [[gnu::visibility("default")]] Word symbol(WATTLINE_LIST_##count(Word)) { \
    static constinit Bindings bindings;                                                \
    WATTLINE_INTERCEPT(symbol, row, count);                                            \
  }

// A name such as mpi_reduce is Fortran's with some compilers, but may as well be a C function of the
// program's, or of a library for large integers. Such a function gets every register that can hold an
// argument, and is not traced.
#define WATTLINE_FLOATS(type) type f1, type f2, type f3, type f4, type f5, type f6, type f7, type f8
#define WATTLINE_WRAP_UNRESERVED(symbol, row, count)                                                 \
  extern "C" [[gnu::visibility("default")]] Word symbol(WATTLINE_LIST_##count(Word),                 \
                                                        WATTLINE_FLOATS(double)) {                   \
    static constinit Bindings bindings;                                                              \
    if (void* other = untraced_definition(bindings, #symbol, #row, __builtin_return_address(0)))     \
      return reinterpret_cast<decltype(&symbol)>(other)(WATTLINE_LIST_##count(), WATTLINE_FLOATS()); \
    WATTLINE_INTERCEPT(symbol, row, count);                                                          \
  }
// NOLINTEND(bugprone-macro-parentheses)

#ifdef __clang_analyzer__
// The linter learns as much from one wrapper of each kind as from thousands, whose names MPI has chosen.
WATTLINE_WRAP(mpi_rget_accumulate_f08, MPI_Rget_accumulate, 14)
WATTLINE_WRAP_UNRESERVED(mpi_barrier, MPI_Barrier, 8)
#else
#include "wrapper_list.inc"
#endif
