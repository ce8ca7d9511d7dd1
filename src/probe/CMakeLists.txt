file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(wattline SHARED ${sources})
target_include_directories(wattline PUBLIC ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(wattline PRIVATE wattline_wire Threads::Threads)
target_compile_options(wattline PRIVATE -fno-exceptions -fno-rtti -fno-plt)
set_target_properties(wattline PROPERTIES
  CXX_VISIBILITY_PRESET hidden
  LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
# nodelete: a thread's exit calls into the library, perhaps long after dlclose.
target_link_options(wattline PRIVATE
  LINKER:--as-needed LINKER:-z,nodelete LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)

if(CMAKE_Fortran_COMPILER)
  add_library(wattline_fortran OBJECT ${PROJECT_SOURCE_DIR}/include/wattline/wattline.f90)
  set_target_properties(wattline_fortran PROPERTIES Fortran_MODULE_DIRECTORY ${PROJECT_BINARY_DIR}/include)
  target_include_directories(wattline_fortran INTERFACE ${PROJECT_BINARY_DIR}/include)
  target_link_libraries(wattline_fortran INTERFACE wattline)
endif()
