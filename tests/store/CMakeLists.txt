wattline_tests(store LINKS wattline_store)
