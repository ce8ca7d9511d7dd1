if(NOT CMAKE_SIZEOF_VOID_P EQUAL 8)
  return()
endif()

file(GLOB tool_interface CONFIGURE_DEPENDS mpit/*.cpp)
wattline_probe(memory ${tool_interface}
  ../mpi/absent_functions.cpp ../mpi/call_observer.cpp ../mpi/library.cpp ../mpi/loaded_object.cpp)
# The older hash table tells the number of symbols, which absent_functions.cpp needs.
target_link_options(wattline-memory PRIVATE LINKER:--hash-style=both)
# The compiler must not turn this malloc into calls to itself. std::bad_alloc passes through operator new.
target_compile_options(wattline-memory PRIVATE -fno-builtin -fasynchronous-unwind-tables)
# The unwinder is linked in, since a probe needs nothing but libc.
target_link_options(wattline-memory PRIVATE -static-libgcc LINKER:-z,now)
