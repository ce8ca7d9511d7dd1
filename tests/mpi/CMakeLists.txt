# The guests are built by each MPI's own compiler commands, under Debian's names, into guests/<mpi>.
set(guest_sources ${CMAKE_CURRENT_SOURCE_DIR}/guests)
set(guests "")

function(mpi_guest output compiler source)
  set(path ${CMAKE_CURRENT_BINARY_DIR}/guests/${output})
  cmake_path(GET path PARENT_PATH folder)
  file(MAKE_DIRECTORY ${folder})
  add_custom_command(OUTPUT ${path} DEPENDS ${guest_sources}/${source} WORKING_DIRECTORY ${folder}
    COMMAND ${compiler} -O1 ${guest_sources}/${source} ${ARGN} -o ${path} VERBATIM)
  set(guests ${guests} ${path} PARENT_SCOPE)
endfunction()

foreach(mpi openmpi mpich)
  find_program(MPICC_${mpi} mpicc.${mpi})
  find_program(MPIFORT_${mpi} mpif90.${mpi})
  # Debian has the commands and the headers in different packages.
  execute_process(COMMAND ${MPICC_${mpi}} -E ${guest_sources}/prototypes.c RESULT_VARIABLE failed OUTPUT_QUIET ERROR_QUIET)
  if(failed)
    continue()
  endif()
  mpi_guest(${mpi}/ranks ${MPICC_${mpi}} ranks.c -Wall -pthread)
  mpi_guest(${mpi}/tool.so ${MPICC_${mpi}} tool.c -shared -fPIC)
  mpi_guest(${mpi}/ranks_with_tool ${MPICC_${mpi}} ranks.c -pthread ${guest_sources}/tool.c)
  mpi_guest(${mpi}/module.so ${MPICC_${mpi}} module.c -shared -fPIC)
  mpi_guest(${mpi}/prototypes.i ${MPICC_${mpi}} prototypes.c -E -P -std=c99)
  if(MPIFORT_${mpi} AND CMAKE_Fortran_COMPILER)
    foreach(binding MPIF_H MPI MPI_F08)
      mpi_guest(${mpi}/fortran_${binding} ${MPIFORT_${mpi}} bindings.F90 -DUSE_${binding})
    endforeach()
  endif()
endforeach()

find_library(MPICH_ARCHIVE libmpich.a)
if(guests MATCHES "/mpich/ranks" AND MPICH_ARCHIVE)
  mpi_guest(mpich/ranks_static ${MPICC_mpich} ranks.c -pthread -s ${MPICH_ARCHIVE}
    -l:libhwloc.so.15 -l:libucp.so.0 -l:libucs.so.0 -lm -Wl,--as-needed,--exclude-libs,ALL)
endif()

mpi_guest(host ${CMAKE_C_COMPILER} host.c -fPIE -pie -ldl)
mpi_guest(stubs.so ${CMAKE_C_COMPILER} stubs.c -shared -fPIC -Wl,--hash-style=sysv)
add_custom_target(mpi_guests DEPENDS ${guests})

wattline_tests(mpi SOURCES mpi_job.cpp NEEDS wattline_cli wattline_probes mpi_guests)
