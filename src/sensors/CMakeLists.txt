wattline_component(sensors USES model)
