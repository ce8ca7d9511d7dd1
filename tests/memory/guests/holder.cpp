// An MPI program that knows nothing of wattline. Its first argument says what it allocates.
#include <malloc.h>
#include <mpi.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <new>
#include <string>
#include <thread>
#include <vector>

namespace {

constexpr std::size_t mib = 1 << 20;
int rank = 0;

void* touched(void* block, std::size_t bytes) {
  return std::memset(block, 1, bytes);
}

void hold() {
  touched(std::malloc(64 * mib), 64 * mib);
  void* brief = nullptr;
  MPI_Alloc_mem(32 * mib, MPI_INFO_NULL, &brief);
  MPI_Free_mem(touched(brief, 32 * mib));
}

/// Keeps 1 MiB from each of twelve functions, and frees as much again from each.
void use_every_function() {
  struct alignas(256) Aligned {
    char bytes[mib];
  };
  for (const bool keep : {true, false}) {
    void* aligned = nullptr;
    if (posix_memalign(&aligned, 64, mib) != 0) std::abort();
    void* grown = std::realloc(std::malloc(10), mib);
    const volatile std::size_t too_much = SIZE_MAX / 2;
    if (std::realloc(grown, too_much) != nullptr || reallocarray(nullptr, too_much, 4) != nullptr)
      std::abort();
    const std::vector<void*> blocks{std::malloc(mib),
                                    std::calloc(1024, 1024),
                                    grown,
                                    reallocarray(nullptr, 1024, 1024),
                                    aligned,
                                    std::aligned_alloc(4096, mib),
                                    memalign(128, mib),
                                    valloc(mib),
                                    strdup(std::string(mib - 1, 'x').c_str())};
    auto* array = new char[mib];
    auto* spared = new (std::nothrow) char[mib];
    auto* object = new Aligned;
    if (keep) continue;
    for (void* block : blocks) std::free(block);
    delete[] array;
    delete[] spared;
    delete object;
  }
  try {
    const volatile std::size_t too_much = SIZE_MAX / 4;
    std::printf("%p\n", static_cast<void*>(new char[too_much]));
  } catch (const std::bad_alloc&) {
    std::puts("bad_alloc");
  }
}

/// The program keeps 8 MiB from a callback, and nothing else: not what its threads hand on, nor its child's.
void cross_owners() {
  int key = 0;
  const auto on_copy = [](MPI_Comm, int, void*, void*, void* copy, int* copied) {
    static_cast<void**>(copy)[0] = std::malloc(4 * mib);
    new std::string(4 * mib, 'x');
    *copied = 1;
    return MPI_SUCCESS;
  };
  MPI_Comm_create_keyval(on_copy, MPI_COMM_NULL_DELETE_FN, &key, nullptr);
  MPI_Comm_set_attr(MPI_COMM_WORLD, key, nullptr);
  MPI_Comm copy{};
  MPI_Comm_dup(MPI_COMM_WORLD, &copy);

  void* from_mpi = nullptr;
  MPI_Alloc_mem(16 * mib, MPI_INFO_NULL, &from_mpi);
  std::thread([&] { MPI_Free_mem(from_mpi); }).join();
  for (int round = 0; round < 200; ++round) {
    void* handed_on = nullptr;
    std::thread([&] { handed_on = std::malloc(30'000); }).join();
    std::free(handed_on);
  }
  if (fork() == 0) _exit(std::malloc(100 * mib) == nullptr ? 1 : 0);
  wait(nullptr);
}

/// Rank 1 does not receive what rank 0 sends, but stays in MPI. With `until_killed`, rank 0 kills it there.
void flood(bool until_killed) {
  std::vector<char> message(2000);
  const int count = 20'000;
  int done = 0;
  if (rank == 0) {
    for (int sent = 0; sent < count; ++sent) MPI_Send(message.data(), 2000, MPI_CHAR, 1, 1, MPI_COMM_WORLD);
    if (until_killed) {
      MPI_Recv(&done, 1, MPI_INT, 1, 3, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
      kill(done, SIGKILL);
      pause();
    }
    MPI_Send(&done, 1, MPI_INT, 1, 2, MPI_COMM_WORLD);
  } else if (rank == 1) {
    const int process = getpid();
    if (until_killed) MPI_Send(&process, 1, MPI_INT, 0, 3, MPI_COMM_WORLD);
    MPI_Recv(&done, 1, MPI_INT, 0, 2, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    for (int received = 0; received < count; ++received)
      MPI_Recv(message.data(), 2000, MPI_CHAR, 0, 1, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  }
}

/// The program shares 4 MiB of its own, and each rank gives 8 MiB to a window that all of them touch.
void share() {
  touched(mmap(nullptr, 4 * mib, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0), 4 * mib);
  MPI_Win window{};
  void* base = nullptr;
  MPI_Win_allocate_shared(8 * mib, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &base, &window);
  int size = 0;
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  for (int owner = 0, unit = 0; owner < size; ++owner) {
    MPI_Aint bytes = 0;
    MPI_Win_shared_query(window, owner, &bytes, &unit, &base);
    touched(base, bytes);
  }
  MPI_Barrier(MPI_COMM_WORLD);
}

}  // namespace

int main(int argc, char** argv) {
  int provided = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_SERIALIZED, &provided);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  const std::string mode = argv[1];
  if (mode == "hold") hold();
  if (mode == "every-function") use_every_function();
  if (mode == "cross-owners") cross_owners();
  if (mode == "flood" || mode == "flood-until-killed") flood(mode != "flood");
  if (mode == "share") share();
  MPI_Finalize();
}
