add_executable(wattline-example example.c)
target_link_libraries(wattline-example PRIVATE wattline)

add_executable(wattline-example-cpp example.cpp)
target_link_libraries(wattline-example-cpp PRIVATE wattline Threads::Threads)

if(TARGET wattline_fortran)
  add_executable(wattline-example-fortran example.f90)
  target_link_libraries(wattline-example-fortran PRIVATE wattline_fortran)
endif()
