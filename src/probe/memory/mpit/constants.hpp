// What each ABI's mpi.h says of the tool interface. The tests compare these with the installed headers.
#pragma once

namespace wattline::probe::memory::mpit {

struct Constants {
  struct Errors {
    int not_initialized, invalid, invalid_index, invalid_handle, invalid_session;
    int out_of_handles, out_of_sessions, no_start_stop, no_write;
  } error;
  struct Classes {
    int level, size, high_watermark, counter;
  } of_class;
  int user_basic;
  int bind_no_object;
  int bind_communicator;
};

inline constexpr Constants open_mpi_constants{{55, 72, 57, 59, 62, 60, 61, 65, 66}, {1, 2, 4, 6}, 0, 0, 1};
inline constexpr Constants mpich_constants{
    {60, 74, 62, 64, 67, 65, 66, 70, 71}, {241, 242, 244, 246}, 221, 9700, 9701};
inline constexpr Constants standard_constants{
    {1003, 1006, 1007, 1010, 1009, 1012, 1013, 1017, 1016}, {2, 3, 5, 7}, 9, 1, 2};

}  // namespace wattline::probe::memory::mpit
