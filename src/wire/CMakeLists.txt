# Headers only, and none that needs the C++ runtime, since probes link to libc alone.
add_library(wattline_wire INTERFACE)
target_include_directories(wattline_wire INTERFACE ${PROJECT_SOURCE_DIR}/src)
