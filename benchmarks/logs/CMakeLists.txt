add_executable(logs_benchmark logs_benchmark.cpp)
target_compile_definitions(logs_benchmark PRIVATE PANDAS_SUM="${CMAKE_CURRENT_SOURCE_DIR}/pandas_sum.py")
target_link_libraries(logs_benchmark PRIVATE benchmark_support nlohmann_json::nlohmann_json)
add_dependencies(logs_benchmark wattline_cli)
