wattline_component(analysis USES model)
# Its loops over meters run for every event, and -O2 does not vectorise them.
set_source_files_properties(energy/attribution.cpp PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O3>)
