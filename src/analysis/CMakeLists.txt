wattline_component(analysis USES model)
