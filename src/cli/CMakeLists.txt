file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(wattline_cli ${sources})
set_target_properties(wattline_cli PROPERTIES OUTPUT_NAME wattline)
target_link_libraries(wattline_cli PRIVATE wattline_app wattline_render CLI11::CLI11)
add_dependencies(wattline_cli wattline-cuda wattline_probes)
wattline_static_runtime(wattline_cli)
# Parsing flags takes no time, and optimising CLI11 takes half a minute a file.
target_compile_options(wattline_cli PRIVATE -O0 -U_FORTIFY_SOURCE)
# Of a template's copies the linker keeps the first. Without this, the readers and analyses would call the
# unoptimised std::string and std::vector of these files.
set(optimised formats store analysis model base)
list(TRANSFORM optimised REPLACE ".+" "$<TARGET_FILE:wattline_\\0>")
list(JOIN optimised "," archives)
target_link_options(wattline_cli PRIVATE "LINKER:--whole-archive,${archives},--no-whole-archive")
