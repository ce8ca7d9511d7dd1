wattline_probe(cupti)
