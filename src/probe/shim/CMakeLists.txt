wattline_probe(shim)
