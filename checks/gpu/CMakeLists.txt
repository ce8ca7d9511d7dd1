# The programs behind scripts/check-gpu. They need neither CUDA nor NVML to build.
add_executable(wattline-gpu-load load.cpp)
target_link_libraries(wattline-gpu-load PRIVATE wattline wattline_base)
wattline_static_runtime(wattline-gpu-load)

add_executable(wattline-gpu-check main.cpp rig.cpp witness.cpp energy_checks.cpp recorder_checks.cpp
  sensor_checks.cpp ${PROJECT_SOURCE_DIR}/benchmarks/support/comparison.cpp)
target_include_directories(wattline-gpu-check PRIVATE ${PROJECT_SOURCE_DIR}/benchmarks)
target_link_libraries(wattline-gpu-check PRIVATE wattline_sensors wattline_formats nlohmann_json::nlohmann_json)
# It spends its time waiting for other programs.
target_compile_options(wattline-gpu-check PRIVATE -O0 -U_FORTIFY_SOURCE)
wattline_static_runtime(wattline-gpu-check)

file(READ burn.ptx burn_ptx)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS burn.ptx)
file(CONFIGURE OUTPUT generated/burn_ptx.inc CONTENT "R\"ptx(${burn_ptx})ptx\"\n" @ONLY)
target_include_directories(wattline-gpu-load SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/generated)
