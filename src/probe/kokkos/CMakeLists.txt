wattline_probe(kokkos)
