find_program(MPICC_openmpi mpicc.openmpi)
if(NOT MPICC_openmpi)
  message(STATUS "wattline: Open MPI was not found, so the MPI benchmark is left out")
  return()
endif()

set(guest ${CMAKE_CURRENT_BINARY_DIR}/call_cost)
add_custom_command(OUTPUT ${guest} DEPENDS call_cost.c
  COMMAND ${MPICC_openmpi} -O2 ${CMAKE_CURRENT_SOURCE_DIR}/call_cost.c -o ${guest} VERBATIM)
add_executable(mpi_benchmark mpi_benchmark.cpp gromacs_runs.cpp ${guest})
target_include_directories(mpi_benchmark PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(mpi_benchmark PRIVATE benchmark_support nlohmann_json::nlohmann_json)
target_compile_definitions(mpi_benchmark PRIVATE
  WATTLINE_CALL_COST="${guest}" WATTLINE_MPI_PROBE="$<TARGET_FILE:wattline-mpi>")
add_dependencies(mpi_benchmark wattline_cli wattline_probes)
