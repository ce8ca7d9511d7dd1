wattline_component(sensors USES model LINKS ${CMAKE_DL_LIBS})
