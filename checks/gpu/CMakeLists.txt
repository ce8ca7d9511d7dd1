# The programs behind scripts/check-gpu. They need neither CUDA nor NVML to build.
add_executable(wattline-gpu-load load.cpp)
target_link_libraries(wattline-gpu-load PRIVATE wattline wattline_base wattline_burner)
wattline_static_runtime(wattline-gpu-load)

add_executable(wattline-gpu-check main.cpp rig.cpp witness.cpp calibration_check.cpp
  energy_checks.cpp recorder_checks.cpp
  sensor_checks.cpp ${PROJECT_SOURCE_DIR}/benchmarks/support/comparison.cpp)
target_include_directories(wattline-gpu-check PRIVATE ${PROJECT_SOURCE_DIR}/benchmarks)
target_link_libraries(wattline-gpu-check PRIVATE wattline_sensors wattline_formats wattline_store
  nlohmann_json::nlohmann_json)
# It spends its time waiting for other programs.
target_compile_options(wattline-gpu-check PRIVATE -O0 -U_FORTIFY_SOURCE)
wattline_static_runtime(wattline-gpu-check)
