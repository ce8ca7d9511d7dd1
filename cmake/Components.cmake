# Makes the static library wattline_<name> from every source file below the calling folder.
function(wattline_component name)
  cmake_parse_arguments(arg "" "" "USES;LINKS;EXCLUDE" ${ARGN})
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  foreach(pattern IN LISTS arg_EXCLUDE)
    list(FILTER sources EXCLUDE REGEX ${pattern})
  endforeach()
  list(TRANSFORM arg_USES PREPEND wattline_)
  add_library(wattline_${name} STATIC ${sources})
  target_include_directories(wattline_${name} PUBLIC ${PROJECT_SOURCE_DIR}/src)
  target_link_libraries(wattline_${name} PUBLIC ${arg_USES} PRIVATE ${arg_LINKS})
endfunction()

# Links the C++ runtime in, since a compute node's may be older than the compiler's.
function(wattline_static_runtime target)
  if(NOT WATTLINE_SANITIZE)
    target_link_options(${target} PRIVATE -static-libstdc++ -static-libgcc)
  endif()
endfunction()
