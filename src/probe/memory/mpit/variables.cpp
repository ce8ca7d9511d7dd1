#include "probe/memory/mpit/variables.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

#include "probe/memory/figures.hpp"

namespace wattline::probe::memory::mpit {
namespace {

using Kind = Variable::Kind;

constexpr Variable counter(wire::HeapCall call, const char* description) {
  const auto position = static_cast<int>(call);
  return {wire::heap_call_names[position], description, Kind::counter, position};
}

constexpr auto variables = std::to_array<Variable>({
    {"mem_allocated", "Bytes of heap that the MPI library holds (wattline)", Kind::level},
    {"mem_allocated", "Most bytes of heap that the MPI library has held since the process began (wattline)",
     Kind::peak},
    counter(wire::HeapCall::malloc, "Blocks that the MPI library got from malloc or new (wattline)"),
    counter(wire::HeapCall::calloc, "Blocks that the MPI library got from calloc (wattline)"),
    counter(wire::HeapCall::realloc, "Blocks that the MPI library got from realloc (wattline)"),
    counter(wire::HeapCall::memalign, "Aligned blocks that the MPI library got (wattline)"),
    counter(wire::HeapCall::free, "Blocks of the MPI library's that were freed (wattline)"),
});

int class_of(const Host& host, const Variable& variable) {
  if (variable.kind == Kind::counter) return host.of_class.counter;
  return variable.kind == Kind::level ? host.of_class.level : host.of_class.high_watermark;
}

int count_in_library(const Host& host) {
  int count = 0;
  return host["PMPI_T_pvar_get_num"](&count) == success ? count : 0;
}

/// The probe's variables follow those that the library has when a client first asks. Those that it registers
/// later, as Open MPI does in MPI_Init, follow the probe's, so that no index changes its meaning.
struct alignas(8) Place {
  int first = -1;
  std::uint32_t shown = 0;  ///< A bit for each of `variables`.

  int count() const { return std::popcount(shown); }
  int for_client(int in_library) const { return in_library < first ? in_library : in_library + count(); }
  const Variable* at(int index) const {
    int next = first;
    for (std::size_t position = 0; position < variables.size(); ++position) {
      if ((shown >> position & 1) != 0 && next++ == index) return &variables[position];
    }
    return nullptr;
  }
};

Place place_in(const Host& host) {
  static constinit std::atomic<Place> fixed{Place{}};
  Place known = fixed;
  if (known.first >= 0) return known;
  Place place{count_in_library(host)};
  for (std::size_t position = 0; position < variables.size() && !is_heap_unseen(); ++position) {
    // A name is unique in its class, and MVAPICH2 can have these itself.
    const Variable& variable = variables[position];
    int index = 0;
    if (host["PMPI_T_pvar_get_index"](variable.name, class_of(host, variable), &index) != success)
      place.shown |= 1U << position;
  }
  return fixed.compare_exchange_strong(known, place) ? place : known;
}

template <typename Value>
void give(Value* place, Value value) {
  if (place != nullptr) *place = value;
}

/// The length that comes back is that of the whole text with its end, however much of it had room.
void give_text(char* buffer, int* length, const char* text) {
  if (length == nullptr) return;
  const auto whole = static_cast<int>(std::strlen(text));
  if (buffer != nullptr && *length > 0) *std::copy_n(text, std::min(whole, *length - 1), buffer) = '\0';
  *length = whole + 1;
}

}  // namespace

unsigned long long Variable::value() const {
  const wire::HeapFigures& figures = memory_file().now;
  if (kind == Kind::counter) return figures.mpi_heap_calls[heap_call];
  const std::int64_t level = std::max<std::int64_t>(figures.mpi.level, 0);
  return kind == Kind::level ? level : std::max<std::int64_t>(figures.mpi.peak, level);
}

Indexed resolve_index(const Host& host, int index) {
  const Place place = place_in(host);
  if (const Variable* own = place.at(index)) return {.own = own};
  const int in_library = index < place.first ? index : index - place.count();
  return {.in_library = in_library < count_in_library(host) ? in_library : -1};
}

int pvar_get_num(const Host& host, Function next, int* count) {
  if (count == nullptr) return host.error.invalid;
  const Place place = place_in(host);
  const int status = next(count);
  if (status == success) *count = std::max(*count, place.first) + place.count();
  return status;
}

int pvar_get_index(const Host& host, Function next, const char* name, int of_class, int* index) {
  if (name == nullptr || index == nullptr) return host.error.invalid;
  const Place place = place_in(host);
  for (int own = place.first; const Variable* variable = place.at(own); ++own) {
    if (std::strcmp(variable->name, name) != 0 || class_of(host, *variable) != of_class) continue;
    *index = own;
    return success;
  }
  const int status = next(name, of_class, index);
  if (status == success) *index = place.for_client(*index);
  return status;
}

int pvar_get_info(const Host& host, Function next, int index, char* name, int* name_length, int* verbosity,
                  int* of_class, void* datatype, void** enumeration, char* description,
                  int* description_length, int* binding, int* read_only, int* continuous, int* atomic) {
  const auto [own, in_library] = resolve_index(host, index);
  if (in_library >= 0) {
    return next(in_library, name, name_length, verbosity, of_class, datatype, enumeration, description,
                description_length, binding, read_only, continuous, atomic);
  }
  if (own == nullptr) return host.error.invalid_index;
  const int counts = own->kind == Kind::counter ? 1 : 0;
  give_text(name, name_length, own->name);
  give_text(description, description_length, own->description);
  give(verbosity, host.user_basic);
  give(of_class, class_of(host, *own));
  if (datatype != nullptr) host.store(datatype, host.unsigned_long_long);
  give<void*>(enumeration, nullptr);
  give(binding, host.bind_no_object);
  give(read_only, 1 - counts);
  give(continuous, 1 - counts);
  give(atomic, counts);
  return success;
}

int category_get_pvars(const Host& host, Function next, int category, int room, int* indices) {
  const Place place = place_in(host);
  const int status = next(category, room, indices);
  if (status != success) return status;
  int members = 0;
  int length = 0;
  int other = 0;
  host["PMPI_T_category_get_info"](category, nullptr, &length, nullptr, &length, &other, &members, &other);
  for (int member = 0; member < std::min(room, members); ++member)
    indices[member] = place.for_client(indices[member]);
  return success;
}

}  // namespace wattline::probe::memory::mpit
