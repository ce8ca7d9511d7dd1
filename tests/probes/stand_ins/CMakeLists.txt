# A CUDA driver and a CUPTI on NVIDIA's own headers, in a folder of their own for LD_LIBRARY_PATH, and a program
# that uses the driver and NVTX.
find_path(WATTLINE_CUPTI_INCLUDE_DIR cupti.h
  HINTS ${PROJECT_SOURCE_DIR}/.deps/cupti/nvidia/cu13/include PATHS /usr/local/cuda/include)
if(NOT WATTLINE_CUPTI_INCLUDE_DIR OR NOT EXISTS ${WATTLINE_CUPTI_INCLUDE_DIR}/nvtx3/nvToolsExtPayload.h)
  message(STATUS "wattline: CUDA 13's CUPTI and NVTX headers were not found, so their probes' tests will be skipped")
  return()
endif()
add_compile_options(-O1)

add_library(traced_cuda SHARED traced_driver.cpp)
target_include_directories(traced_cuda SYSTEM PUBLIC ${WATTLINE_CUPTI_INCLUDE_DIR})
target_link_libraries(traced_cuda PUBLIC Threads::Threads ${CMAKE_DL_LIBS})
add_library(cupti_stand_in SHARED cupti.cpp)
target_link_libraries(cupti_stand_in PRIVATE traced_cuda)
set_target_properties(traced_cuda PROPERTIES OUTPUT_NAME cuda SOVERSION 1)
set_target_properties(cupti_stand_in PROPERTIES OUTPUT_NAME cupti SOVERSION 13)
set_target_properties(traced_cuda cupti_stand_in PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/lib)

add_executable(cuda_guest cuda_guest.cpp)
target_link_libraries(cuda_guest PRIVATE traced_cuda)
add_dependencies(cuda_guest cupti_stand_in)
