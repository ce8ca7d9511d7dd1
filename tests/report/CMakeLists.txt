wattline_tests(report LINKS wattline_store NEEDS wattline_cli)
