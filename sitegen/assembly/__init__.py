"""Makes one run of the parts that readers return: clocks, attempts, restarts and copies."""
