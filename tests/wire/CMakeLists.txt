wattline_tests(wire LINKS wattline_wire)
