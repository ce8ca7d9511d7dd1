add_executable(wattline-example example.c)
target_link_libraries(wattline-example PRIVATE wattline)

add_executable(wattline-example-cpp example.cpp)
target_link_libraries(wattline-example-cpp PRIVATE wattline Threads::Threads)

if(TARGET wattline_fortran)
  add_executable(wattline-example-fortran example.f90)
  target_link_libraries(wattline-example-fortran PRIVATE wattline_fortran)
endif()

add_library(wattline_simulator STATIC simulator/sensor_simulator.cpp simulator/simulated_recording.cpp)
target_include_directories(wattline_simulator PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(wattline_simulator PUBLIC wattline_model)
add_executable(wattline-simulate simulator/simulate.cpp)
target_link_libraries(wattline-simulate PRIVATE wattline_simulator)
