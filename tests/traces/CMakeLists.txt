wattline_tests(traces SOURCES ../formats/imported.cpp LINKS wattline_formats wattline_store NEEDS wattline_cli)
if(TARGET external::otf2)
  target_compile_definitions(traces_tests PRIVATE WATTLINE_HAS_OTF2)
endif()
