wattline_probe(nvtx)
