if(NOT CMAKE_SIZEOF_VOID_P EQUAL 8)
  return()
endif()

wattline_probe(memory ../mpi/loaded_object.cpp)
# The compiler must not turn this malloc into calls to itself. std::bad_alloc passes through operator new.
target_compile_options(wattline-memory PRIVATE -fno-builtin -fasynchronous-unwind-tables)
# The unwinder is linked in, since a probe needs nothing but libc.
target_link_options(wattline-memory PRIVATE -static-libgcc LINKER:-z,now)
