wattline_tests(base)
