wattline_component(model USES base)
