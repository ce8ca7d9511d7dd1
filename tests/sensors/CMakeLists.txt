add_subdirectory(stand_ins)

add_library(simulated_node STATIC simulated_node.cpp gpu_metrics_tables.cpp)
target_link_libraries(simulated_node PUBLIC test_support wattline_sensors wattline_analysis)
target_compile_definitions(simulated_node PRIVATE WATTLINE_STAND_IN_DIR="${stand_in_dir}")
add_dependencies(simulated_node stand_ins)

wattline_tests(sensors LINKS simulated_node)
if(WATTLINE_NVML_INCLUDE_DIR)
  target_sources(sensors_tests PRIVATE nvml_abi.cpp)
  target_include_directories(sensors_tests SYSTEM PRIVATE ${WATTLINE_NVML_INCLUDE_DIR})
endif()

add_subdirectory(commands)
