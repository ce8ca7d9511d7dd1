# The wrappers pass every argument as one word, which holds an MPI_Offset only on 64-bit machines.
if(NOT CMAKE_SIZEOF_VOID_P EQUAL 8)
  message(STATUS "wattline: MPI calls are traced on 64-bit machines only")
  return()
endif()

include(wrapper_list.cmake)
wattline_write_wrapper_list(${CMAKE_CURRENT_SOURCE_DIR}/functions.txt ${CMAKE_CURRENT_BINARY_DIR}/wrapper_list.inc)

wattline_probe(mpi)
target_include_directories(wattline-mpi PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
# The older hash table tells the number of symbols, which absent_functions.cpp needs.
target_link_options(wattline-mpi PRIVATE LINKER:--hash-style=both)
# Exceptions from error handlers pass through the wrappers.
target_compile_options(wattline-mpi PRIVATE -fasynchronous-unwind-tables)
# Thousands of functions that only gather their arguments gain nothing from more, and take twice as long.
set_source_files_properties(wrappers.cpp PROPERTIES COMPILE_OPTIONS "-O1;-foptimize-sibling-calls;-g0")
