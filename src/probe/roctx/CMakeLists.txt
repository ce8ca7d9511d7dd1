wattline_probe(roctx)
