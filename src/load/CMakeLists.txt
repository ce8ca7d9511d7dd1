wattline_component(load USES record sensors store LINKS Threads::Threads)
