// An ordinary MPI_T client. Its first argument says when it opens the interface. It exits with 1 at the first
// answer that the standard does not allow.
#include <mpi.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <string>
#include <vector>

#include "../../../src/probe/memory/mpit/constants.hpp"

#define CHECK(condition) check(condition, #condition, __LINE__)
#define OK(call) CHECK((call) == MPI_SUCCESS)

namespace {

#ifdef OPEN_MPI
constexpr auto table = wattline::probe::memory::mpit::open_mpi_constants;
#elif defined(MPI_ABI_VERSION) && !defined(MPICH)
constexpr auto table = wattline::probe::memory::mpit::standard_constants;
#else
constexpr auto table = wattline::probe::memory::mpit::mpich_constants;
#endif
// The other entries show in the answers below.
static_assert(table.error.out_of_handles == MPI_T_ERR_OUT_OF_HANDLES);
static_assert(table.error.out_of_sessions == MPI_T_ERR_OUT_OF_SESSIONS);
static_assert(table.of_class.size == MPI_T_PVAR_CLASS_SIZE);
static_assert(table.bind_communicator == MPI_T_BIND_MPI_COMM);

using Value = unsigned long long;
constexpr std::size_t mib = 1 << 20;

void check(bool holds, const char* condition, int line) {
  if (holds) return;
  std::fprintf(stderr, "line %d: %s\n", line, condition);
  std::exit(1);
}

struct Info {
  char name[256] = "";
  char description[256] = "";
  int status, verbosity = -1, of_class = -1, binding = -1, read_only = -1, continuous = -1, atomic = -1;
  MPI_Datatype datatype = MPI_DATATYPE_NULL;
  MPI_T_enum enumeration{};

  explicit Info(int index) {
    int lengths[] = {sizeof(name), sizeof(description)};
    status = MPI_T_pvar_get_info(index, name, &lengths[0], &verbosity, &of_class, &datatype, &enumeration,
                                 description, &lengths[1], &binding, &read_only, &continuous, &atomic);
  }
};

int index_of(const char* name, int of_class) {
  int index = -1;
  OK(MPI_T_pvar_get_index(name, of_class, &index));
  return index;
}

/// Empty for a variable that is gone.
std::vector<std::string> list_names() {
  int count = 0;
  OK(MPI_T_pvar_get_num(&count));
  std::vector<std::string> names;
  for (int index = 0; index < count; ++index) {
    const Info info(index);
    if (info.status == MPI_SUCCESS) CHECK(index_of(info.name, info.of_class) == index);
    names.emplace_back(info.status == MPI_SUCCESS ? info.name : "");
  }
  CHECK(Info(count).status == MPI_T_ERR_INVALID_INDEX && Info(-1).status == MPI_T_ERR_INVALID_INDEX);
  return names;
}

/// No category may name one of the added variables in place of the library's own.
void check_categories() {
  int categories = 0;
  OK(MPI_T_category_get_num(&categories));
  for (int category = 0; category < categories; ++category) {
    int length = 0, other = 0, count = 0;
    if (MPI_T_category_get_info(category, nullptr, &length, nullptr, &length, &other, &count, &other) != 0)
      continue;
    std::vector<int> members(count + 1, 100'000);
    OK(MPI_T_category_get_pvars(category, count + 1, members.data()));
    CHECK(members.back() == 100'000);
    for (const int member : members) CHECK(std::strstr(Info(member).description, "wattline") == nullptr);
  }
}

void check_descriptions() {
  for (const int of_class : {MPI_T_PVAR_CLASS_LEVEL, MPI_T_PVAR_CLASS_HIGHWATERMARK}) {
    const Info info(index_of("mem_allocated", of_class));
    CHECK(info.of_class == of_class && info.datatype == MPI_UNSIGNED_LONG_LONG);
    CHECK(info.binding == MPI_T_BIND_NO_OBJECT && info.verbosity == MPI_T_VERBOSITY_USER_BASIC);
    CHECK(info.read_only == 1 && info.continuous == 1 && info.enumeration == MPI_T_ENUM_NULL);
  }
  int index = 0;
  CHECK(MPI_T_pvar_get_index("mem_allocated", MPI_T_PVAR_CLASS_TIMER, &index) == MPI_T_ERR_INVALID_NAME);
  CHECK(MPI_T_pvar_get_index("mem_allocated", MPI_T_PVAR_CLASS_LEVEL, nullptr) == MPI_T_ERR_INVALID);
  for (const int room : {0, 1, 4, 14, 15}) {
    std::string name(16, '.');
    int length = room;
    OK(MPI_T_pvar_get_info(index_of("mem_allocated", MPI_T_PVAR_CLASS_LEVEL), name.data(), &length, nullptr,
                           nullptr, nullptr, nullptr, nullptr, nullptr, nullptr, nullptr, nullptr, nullptr));
    CHECK(length == 14 && name[room] == '.');
    if (room > 0) CHECK(name.c_str() == std::string("mem_allocated").substr(0, room - 1));
  }
}

struct Session {
  MPI_T_pvar_session id{};

  Session() { OK(MPI_T_pvar_session_create(&id)); }
  MPI_T_pvar_handle open(const char* name, int of_class) const {
    MPI_T_pvar_handle handle{};
    int count = 0;
    OK(MPI_T_pvar_handle_alloc(id, index_of(name, of_class), nullptr, &handle, &count));
    CHECK(count == 1);
    return handle;
  }
  Value read(MPI_T_pvar_handle handle) const {
    Value value = 0;
    OK(MPI_T_pvar_read(id, handle, &value));
    return value;
  }
};

void check_refusals() {
  Session session, other;
  Value value = 0;
  int count = 0;
  MPI_T_pvar_handle level = session.open("mem_allocated", MPI_T_PVAR_CLASS_LEVEL);
  CHECK(MPI_T_pvar_start(session.id, level) == MPI_T_ERR_PVAR_NO_STARTSTOP);
  CHECK(MPI_T_pvar_stop(session.id, level) == MPI_T_ERR_PVAR_NO_STARTSTOP);
  CHECK(MPI_T_pvar_reset(session.id, level) == MPI_T_ERR_PVAR_NO_WRITE);
  CHECK(MPI_T_pvar_write(session.id, level, &value) == MPI_T_ERR_PVAR_NO_WRITE);
  CHECK(MPI_T_pvar_readreset(session.id, level, &value) == MPI_T_ERR_PVAR_NO_WRITE);
  CHECK(MPI_T_pvar_read(other.id, level, &value) == MPI_T_ERR_INVALID_HANDLE);
  CHECK(MPI_T_pvar_read(session.id, MPI_T_PVAR_ALL_HANDLES, &value) == MPI_T_ERR_INVALID_HANDLE);
  CHECK(MPI_T_pvar_read(MPI_T_PVAR_SESSION_NULL, level, &value) == MPI_T_ERR_INVALID_SESSION);
  CHECK(MPI_T_pvar_handle_alloc(session.id, 100'000, nullptr, &level, &count) == MPI_T_ERR_INVALID_INDEX);
  MPI_T_pvar_handle stale = level;
  OK(MPI_T_pvar_handle_free(session.id, &level));
  CHECK(level == MPI_T_PVAR_HANDLE_NULL);
  CHECK(MPI_T_pvar_read(session.id, stale, &value) == MPI_T_ERR_INVALID_HANDLE);
  stale = other.open("mem_allocated", MPI_T_PVAR_CLASS_LEVEL);
  MPI_T_pvar_session closed = other.id;
  OK(MPI_T_pvar_session_free(&other.id));
  CHECK(MPI_T_pvar_read(closed, stale, &value) == MPI_T_ERR_INVALID_SESSION);
}

void take_briefly(std::size_t bytes) {
  void* block = nullptr;
  MPI_Alloc_mem(static_cast<MPI_Aint>(bytes), MPI_INFO_NULL, &block);
  MPI_Free_mem(block);
}

void check_counters() {
  const Session session, other;
  MPI_T_pvar_handle frees = session.open("num_free_calls", MPI_T_PVAR_CLASS_COUNTER);
  MPI_T_pvar_handle apart = other.open("num_free_calls", MPI_T_PVAR_CLASS_COUNTER);
  MPI_T_pvar_handle level = session.open("mem_allocated", MPI_T_PVAR_CLASS_LEVEL);
  take_briefly(100);
  CHECK(session.read(frees) == 0);
  OK(MPI_T_pvar_start(session.id, MPI_T_PVAR_ALL_HANDLES));
  for (int round = 0; round < 10; ++round) take_briefly(100);
  OK(MPI_T_pvar_stop(session.id, MPI_T_PVAR_ALL_HANDLES));
  const Value counted = session.read(frees);
  take_briefly(100);
  CHECK(counted >= 10 && counted < 100 && session.read(frees) == counted && other.read(apart) == 0);
  OK(MPI_T_pvar_start(session.id, frees));
  take_briefly(100);
  OK(MPI_T_pvar_stop(session.id, frees));
  Value value = 0;
  OK(MPI_T_pvar_readreset(session.id, frees, &value));
  CHECK(value > counted && value < 2 * counted && session.read(frees) == 0);
  OK(MPI_T_pvar_write(session.id, frees, &counted));
  CHECK(session.read(frees) == counted);
  OK(MPI_T_pvar_reset(session.id, MPI_T_PVAR_ALL_HANDLES));
  CHECK(session.read(frees) == 0 && session.read(level) > 0);
}

/// The library's own variables work beside the added ones.
void check_library_variable() {
  int index = 0;
  if (MPI_T_pvar_get_index("pml_ob1_unexpected_msgq_length", MPI_T_PVAR_CLASS_SIZE, &index) != 0) return;
  Session session;
  MPI_Comm self = MPI_COMM_SELF;
  MPI_T_pvar_handle queue{};
  int count = 0;
  unsigned length = 0;
  OK(MPI_T_pvar_handle_alloc(session.id, index, &self, &queue, &count));
  MPI_Send(&count, 1, MPI_INT, 0, 0, self);
  OK(MPI_T_pvar_read(session.id, queue, &length));
  CHECK(length == 1);
  MPI_Recv(&count, 1, MPI_INT, 0, 0, self, MPI_STATUS_IGNORE);
  OK(MPI_T_pvar_handle_free(session.id, &queue));
}

void check_closed() {
#if MPICH_NUMVERSION >= 40100000 || defined(MPI_ABI_VERSION)
  // Later versions open the interface in MPI_Init.
  if (int started = 0; MPI_Initialized(&started) == MPI_SUCCESS && started != 0) return;
#endif
  int count = 0;
  CHECK(MPI_T_pvar_get_num(&count) == MPI_T_ERR_NOT_INITIALIZED);
  CHECK(MPI_T_cvar_get_num(&count) == MPI_T_ERR_NOT_INITIALIZED);
  CHECK(MPI_T_finalize() == MPI_T_ERR_NOT_INITIALIZED);
}

}  // namespace

int main(int argc, char** argv) {
  const std::string order = argv[1];
  int provided = 0;
  check_closed();
  if (order == "after") {
    MPI_Init_thread(&argc, &argv, MPI_THREAD_SERIALIZED, &provided);
    check_closed();
    MPI_Query_thread(&provided);
    CHECK(provided == MPI_THREAD_SERIALIZED);
  }
  OK(MPI_T_init_thread(MPI_THREAD_SERIALIZED, &provided));
  const std::vector<std::string> first = list_names();
  CHECK(first.at(first.size() - 7) == "mem_allocated" && first.back() == "num_free_calls");
  const Session session;
  MPI_T_pvar_handle level = session.open("mem_allocated", MPI_T_PVAR_CLASS_LEVEL);
  CHECK(session.read(level) > 0);
  if (order != "after") MPI_Init(&argc, &argv);

  const std::vector<std::string> later = list_names();
  for (std::size_t index = 0; index < first.size(); ++index)
    CHECK(later.at(index) == first[index] || later[index].empty() || first[index].empty());
  check_categories();
  check_descriptions();
  check_refusals();
  check_counters();
  check_library_variable();

  std::memset(std::malloc(64 * mib), 1, 64 * mib);
  take_briefly(32 * mib);
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_T_pvar_handle peak = session.open("mem_allocated", MPI_T_PVAR_CLASS_HIGHWATERMARK);
  const Value most = session.read(peak);
  std::printf("%d %llu %llu\n", rank, session.read(level), most);
  std::fflush(stdout);
  if (order == "after") {
    OK(MPI_T_finalize());
    check_closed();
    MPI_Barrier(MPI_COMM_WORLD);
  }
  MPI_Finalize();
  if (order != "after") CHECK(session.read(peak) == most && session.read(level) < most);
}
