wattline_tests(scripts)
