set(programs wattline_cli region_guest signal_guest)
wattline_tests(jobs LINKS simulated_node wattline_record NEEDS ${programs})

# These share one cluster, so CTest runs them as one.
add_executable(slurm_tests slurm/cluster_test.cpp)
target_link_libraries(slurm_tests PRIVATE simulated_node GTest::gtest_main)
add_dependencies(slurm_tests ${programs})
if(WATTLINE_SANITIZE)
  set(slow_cases --gtest_filter=-*TimeLimit*)
endif()
add_test(NAME jobs.Slurm COMMAND ${PROJECT_SOURCE_DIR}/scripts/slurm-cluster $<TARGET_FILE:slurm_tests> ${slow_cases})
# It mostly waits, so it starts first and the others run beside it.
set_tests_properties(jobs.Slurm PROPERTIES LABELS jobs SKIP_RETURN_CODE 77 COST 1000)
