# Libraries that take the place of NVIDIA's, each in a folder of its own for LD_LIBRARY_PATH.
find_path(WATTLINE_NVML_INCLUDE_DIR nvml.h
  HINTS ${PROJECT_SOURCE_DIR}/.deps/nvml/nvidia/cu13/include PATHS /usr/local/cuda/include)
set(stand_in_dir ${CMAKE_CURRENT_BINARY_DIR})
set(stand_in_dir ${stand_in_dir} PARENT_SCOPE)
add_custom_target(stand_ins)
# Their CPU time counts towards the recorder's in the benchmark.
add_compile_options(-O2)

function(add_stand_in target folder name)
  add_library(${target} SHARED ${ARGN})
  set_target_properties(${target} PROPERTIES
    OUTPUT_NAME ${name} SOVERSION 1 LIBRARY_OUTPUT_DIRECTORY ${stand_in_dir}/${folder})
  add_dependencies(stand_ins ${target})
endfunction()

if(NOT WATTLINE_NVML_INCLUDE_DIR)
  message(STATUS "wattline: nvml.h was not found, so the tests of NVIDIA GPUs will be skipped")
  return()
endif()

add_library(nvml_base OBJECT simulated_gpus.cpp nvml_base.cpp)
set_target_properties(nvml_base PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_include_directories(nvml_base SYSTEM PUBLIC ${WATTLINE_NVML_INCLUDE_DIR})
target_link_libraries(nvml_base PUBLIC nlohmann_json::nlohmann_json)

add_stand_in(nvml_stand_in current nvidia-ml nvml_recent.cpp)
add_stand_in(cuda_stand_in current cuda cuda_driver.cpp)
target_include_directories(cuda_stand_in PRIVATE ${PROJECT_SOURCE_DIR}/src)
add_stand_in(old_nvml_stand_in old nvidia-ml)
target_link_libraries(nvml_stand_in PRIVATE nvml_base)
target_link_libraries(old_nvml_stand_in PRIVATE nvml_base)
