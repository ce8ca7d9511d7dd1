# The guests are built by each MPI's own compiler, beside those of the MPI probe's tests.
set(guests "")
file(GLOB sources CONFIGURE_DEPENDS guests/*.c guests/*.cpp)
foreach(mpi openmpi mpich)
  find_program(MPICC_${mpi} mpicc.${mpi})
  execute_process(COMMAND ${MPICC_${mpi}} -E ${PROJECT_SOURCE_DIR}/tests/mpi/guests/prototypes.c
    RESULT_VARIABLE failed OUTPUT_QUIET ERROR_QUIET)
  if(failed)
    continue()
  endif()
  set(folder ${PROJECT_BINARY_DIR}/tests/mpi/guests/${mpi})
  file(MAKE_DIRECTORY ${folder})
  foreach(source IN LISTS sources)
    cmake_path(GET source STEM name)
    set(kind "")
    if(name MATCHES "_module$")
      set(kind -shared -fPIC)
    endif()
    # Unoptimised, so that every allocation is made.
    add_custom_command(OUTPUT ${folder}/${name} DEPENDS ${source} VERBATIM
      COMMAND ${MPICC_${mpi}} -O0 ${kind} -Wall -pthread -DOMPI_SKIP_MPICXX -DMPICH_SKIP_MPICXX ${source}
        -Wl,--as-needed -lstdc++ -o ${folder}/${name})
    list(APPEND guests ${folder}/${name})
  endforeach()
endforeach()
add_custom_target(memory_guests DEPENDS ${guests})

wattline_tests(memory SOURCES ../mpi/mpi_job.cpp LINKS wattline_record wattline_render NEEDS wattline_cli memory_guests mpi_guests)
