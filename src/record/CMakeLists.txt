wattline_component(record USES sensors store wire)
