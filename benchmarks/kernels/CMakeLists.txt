if(NOT WATTLINE_TESTS)
  add_subdirectory(${PROJECT_SOURCE_DIR}/tests/probes/stand_ins stand_ins EXCLUDE_FROM_ALL)
endif()
if(NOT TARGET cuda_guest OR NOT WATTLINE_NVML_INCLUDE_DIR)
  return()
endif()
add_executable(kernels_benchmark kernels_benchmark.cpp)
target_include_directories(kernels_benchmark PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(kernels_benchmark PRIVATE benchmark_support wattline_store)
add_dependencies(kernels_benchmark wattline_cli cuda_guest nvml_stand_in)
target_compile_definitions(kernels_benchmark PRIVATE
  WATTLINE_CUDA_GUEST="$<TARGET_FILE:cuda_guest>"
  WATTLINE_STAND_IN_DIRS="$<TARGET_FILE_DIR:cupti_stand_in>:$<TARGET_FILE_DIR:nvml_stand_in>")
