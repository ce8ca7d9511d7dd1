wattline_tests(calibrate LINKS simulated_node wattline_load wattline_simulator
  NEEDS wattline_cli wattline-gpu-check wattline-gpu-load)
