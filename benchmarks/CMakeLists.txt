set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/bin)

add_library(benchmark_support STATIC support/comparison.cpp)
target_include_directories(benchmark_support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(benchmark_support PUBLIC wattline_base)
target_compile_definitions(benchmark_support PUBLIC WATTLINE_COMMAND="$<TARGET_FILE:wattline_cli>")

# Each folder makes one or more programs named *_benchmark, which `make benchmarks` runs in turn.
file(GLOB suites CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(suite IN LISTS suites)
  cmake_path(GET suite PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()
