#include "probe/memory/mpit/consumer.hpp"

#include <array>
#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <span>
#include <string_view>
#include <utility>

#include "probe/memory/accounting.hpp"
#include "probe/memory/mpit/host.hpp"

namespace wattline::probe::memory::mpit {
namespace {

struct Allowed {
  const char* name;
  int Constants::Classes::* of_class;
  int Constants::* binding = &Constants::bind_no_object;
};

/// Merely making a handle for some others crashes, as for Open MPI's mtl_psm2_*.
constexpr auto allowed = std::to_array<Allowed>({
    {"pml_ob1_unexpected_msgq_length", &Constants::Classes::size, &Constants::bind_communicator},
    {"pml_ob1_posted_recvq_length", &Constants::Classes::size, &Constants::bind_communicator},
    {"mpool_hugepage_bytes_allocated", &Constants::Classes::size},
    // MPICH with --enable-mpit-pvars, and MVAPICH.
    {"unexpected_recvq_length", &Constants::Classes::level},
    {"posted_recvq_length", &Constants::Classes::level},
    {"unexpected_recvq_buffer_size", &Constants::Classes::level},
    {"mem_allocated", &Constants::Classes::level},
});
static_assert(allowed.size() <= wire::most_variables);

struct Reading {
  Word handle = 0;
  int count = 0;  ///< Open MPI has a queue for each peer.
  bool is_wide = false;
  void* values = nullptr;
};

// All under `users.changing`.
bool has_started = false;
Word session = 0;
constinit std::array<Reading, allowed.size()> readings;

/// Open MPI's MPI_T_init_thread loads every component, and sets the thread level of MPI itself. The variables
/// of the components in use need neither, but only this count to be above zero.
std::uint32_t* open_mpi_users(const Host& host) {
  return static_cast<std::uint32_t*>(host.library.find("ompi_mpit_init_count"));
}

/// While it lives, the library answers the probe, and what it allocates for that counts for nobody.
class Visit {
 public:
  explicit Visit(const Host& host) : count_(open_mpi_users(host)) {
    if (count_ != nullptr) ++*count_;
    this_thread.call = 0;
    this_thread.slack = std::int64_t{1} << 60;
  }
  Visit(const Visit&) = delete;
  Visit& operator=(const Visit&) = delete;
  ~Visit() {
    if (count_ != nullptr) --*count_;
    this_thread = account_;
    is_below_probe = was_below_;
    errno = errno_;
  }

 private:
  std::uint32_t* count_;
  ThreadAccount account_ = this_thread;
  bool was_below_ = std::exchange(is_below_probe, true);
  int errno_ = errno;
};

bool open_interface(const Host& host) {
  if (host.library.abi() == Abi::open_mpi) {
    // Early versions take a communicator in place of its address.
    std::array<char, 8192> version{};
    int length = 0;
    host["PMPI_Get_library_version"](version.data(), &length);
    const std::string_view text(version.data());
    return open_mpi_users(host) != nullptr && !text.starts_with("Open MPI v2.") &&
           !text.starts_with("Open MPI v3.");
  }
  // Behind the standard ABI may be a library in which it is costly.
  if (host.library.abi() != Abi::mpich) return false;
  // Newer versions keep it open themselves, and then answer a program that has not opened it.
  if (int count = 0; users.clients == 0 && host["PMPI_T_pvar_get_num"](&count) == success) return true;
  // MPI_Init has done the work already. The last caller's thread level holds for all, and the interface is
  // never finalized, which crashes some versions.
  constexpr int thread_multiple = 3;
  int provided = 0;
  users.probe = true;
  users.probe =
      host["PMPI_T_init_thread"](users.clients > 0 ? users.clients_thread_level.load() : thread_multiple,
                                 &provided) == success;
  return users.probe;
}

Reading open_variable(const Host& host, const Allowed& variable) {
  int index = 0;
  if (host["PMPI_T_pvar_get_index"](variable.name, host.of_class.*variable.of_class, &index) != success)
    return {};
  Word datatype = 0;
  Word enumeration = 0;
  int length = 0;
  int binding = 0;
  int continuous = 0;
  int other = 0;
  const int status =
      host["PMPI_T_pvar_get_info"](index, nullptr, &length, &other, &other, &datatype, &enumeration, nullptr,
                                   &length, &binding, &other, &continuous, &other);
  datatype = host.library.handle_at(&datatype);
  Reading reading{.is_wide = datatype == host.unsigned_long || datatype == host.unsigned_long_long};
  if (status != success || binding != host.*variable.binding ||
      (!reading.is_wide && datatype != host.unsigned_int))
    return {};
  Word world = 0;
  host.store(&world, host.world);
  if ((session == 0 && host["PMPI_T_pvar_session_create"](&session) != success) ||
      host["PMPI_T_pvar_handle_alloc"](session, index, &world, &reading.handle, &reading.count) != success)
    return {};
  if (continuous != 0 || host["PMPI_T_pvar_start"](session, reading.handle) == success)
    reading.values = std::calloc(reading.count, sizeof(std::uint64_t));
  return reading;
}

template <typename Value>
std::int64_t sum_of(const Reading& reading) {
  std::uint64_t sum = 0;
  for (const Value value : std::span(static_cast<const Value*>(reading.values), reading.count)) sum += value;
  return static_cast<std::int64_t>(sum);
}

void read_all(const Host& host) {
  wire::MemoryFile& file = memory_file();
  file.variables_wanted = 0;
  peak_worth_a_reading = file.now.mpi.peak + (256 << 10);
  const Function read = host["PMPI_T_pvar_read"];
  for (std::size_t position = 0; position < readings.size(); ++position) {
    const Reading& reading = readings[position];
    if (reading.values == nullptr || read(session, reading.handle, reading.values) != success) continue;
    const std::int64_t value = reading.is_wide ? sum_of<std::uint64_t>(reading) : sum_of<unsigned>(reading);
    wire::NamedGauge& gauge = file.now.variables[position];
    gauge.level = value;
    gauge.raise_peak(value);
    if (gauge.name[0] != '\0') continue;
    // The recorder takes an entry once it has a first letter.
    const char* name = allowed[position].name;
    std::strncpy(gauge.name + 1, name + 1, sizeof(gauge.name) - 2);
    std::atomic_ref(gauge.name[0]).store(name[0], std::memory_order_release);
  }
}

}  // namespace

constinit std::atomic<std::int64_t> peak_worth_a_reading = 0;

void start_reading_variables() {
  const Host* host = is_below_probe ? nullptr : find_host();
  if (host == nullptr || !host->library.is_running()) return;
  ::pthread_mutex_lock(&users.changing);
  if (const Visit visit(*host); !std::exchange(has_started, true) && open_interface(*host)) {
    for (std::size_t position = 0; position < allowed.size(); ++position)
      readings[position] = open_variable(*host, allowed[position]);
    if (session != 0) read_all(*host);
  }
  ::pthread_mutex_unlock(&users.changing);
}

void read_variables() {
  if (::pthread_mutex_trylock(&users.changing) != 0) return;
  if (session != 0) {
    const Visit visit(*find_host());
    read_all(*find_host());
  }
  ::pthread_mutex_unlock(&users.changing);
}

void stop_reading_variables() {
  if (peak_worth_a_reading == 0 || is_below_probe) return;
  ::pthread_mutex_lock(&users.changing);
  if (session != 0) {
    const Host& host = *find_host();
    const Visit visit(host);
    read_all(host);
    for (Reading& reading : readings) {
      if (reading.handle != 0) host["PMPI_T_pvar_handle_free"](session, &reading.handle);
      std::free(reading.values);
    }
    host["PMPI_T_pvar_session_free"](&session);
    session = 0;
    peak_worth_a_reading = 0;
  }
  ::pthread_mutex_unlock(&users.changing);
}

}  // namespace wattline::probe::memory::mpit
