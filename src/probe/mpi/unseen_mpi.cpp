// At exit, looks for an MPI that ran without passing the wrappers. Its time would else be taken for
// computing.
#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <initializer_list>
#include <string_view>

#include "probe/mpi/binding.hpp"
#include "probe/mpi/warnings.hpp"

namespace wattline::probe::mpi {
namespace {

bool was_launched_as_a_rank() {
  return std::ranges::any_of(
      std::initializer_list<const char*>{"OMPI_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK", "PMI_ID",
                                         "PALS_RANKID", "SLURM_PROCID"},
      [](const char* variable) { return std::getenv(variable) != nullptr; });
}

/// A program exports nothing of a static MPI, and may be stripped, but it has the library's error texts: Open
/// MPI's or MPICH's.
bool holds_static_mpi(const LoadedObject& program) {
  // Reading a huge program from a shared file system would hold up its exit.
  constexpr std::size_t most_bytes = std::size_t{64} << 20;
  const auto has_flags = [](Elf64_Word flags) {
    return
        [flags](const Elf64_Phdr& segment) { return segment.p_type == PT_LOAD && segment.p_flags == flags; };
  };
  // Constants lie with the code only where they have no segment of their own.
  const Elf64_Word flags = std::ranges::any_of(program.segments(), has_flags(PF_R)) ? PF_R : PF_R | PF_X;
  for (const Elf64_Phdr& segment : program.segments()) {
    if (!has_flags(flags)(segment)) continue;
    for (const std::string_view text :
         {"function was called before MPI_INIT was invoked", "Invalid MPI_Op"}) {
      if (::memmem(program.at<const char>(segment.p_vaddr), std::min(segment.p_filesz, most_bytes),
                   text.data(), text.size()))
        return true;
    }
  }
  return false;
}

[[gnu::destructor]] void on_process_exit() {
  if (any_call_was_seen()) return;
  const Library library = Library::first_loaded();
  if (library.was_initialized()) {
    if (library.path()[0] == '\0') return warn_of_static_mpi();
    return warn_of_bypassed_wrappers(library.path());
  }
  if (library.find(Library::telltale) != nullptr || !was_launched_as_a_rank()) return;
  if (holds_static_mpi(*find_object([](const LoadedObject& /*first*/) { return true; })))
    warn_of_static_mpi();
}

}  // namespace
}  // namespace wattline::probe::mpi
