wattline_component(base LINKS FastFloat::fast_float ${CMAKE_DL_LIBS})
target_link_libraries(wattline_base PUBLIC fmt::fmt-header-only Threads::Threads)
target_compile_definitions(wattline_base PRIVATE WATTLINE_VERSION="${PROJECT_VERSION}")
