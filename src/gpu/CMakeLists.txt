# The GPU load. It needs no CUDA to build: the driver is loaded at run time and compiles the PTX.
file(READ burn.ptx burn_ptx)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS burn.ptx)
file(CONFIGURE OUTPUT generated/burn_ptx.inc CONTENT "R\"ptx(${burn_ptx})ptx\"\n" @ONLY)

# wattline_base is not position-independent, so the one file of it that is needed is compiled again.
add_library(wattline_burner STATIC burner.cpp ../base/shared_library.cpp)
set_target_properties(wattline_burner PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_include_directories(wattline_burner PUBLIC ${PROJECT_SOURCE_DIR}/src)
target_include_directories(wattline_burner SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/generated)
target_link_libraries(wattline_burner PRIVATE ${CMAKE_DL_LIBS})

add_library(wattline-cuda MODULE module.cpp)
target_link_libraries(wattline-cuda PRIVATE wattline_burner)
target_link_options(wattline-cuda PRIVATE LINKER:--exclude-libs,ALL)
wattline_static_runtime(wattline-cuda)
