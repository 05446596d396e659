"""From folders to runs: discovery, ids, merging sources and telling attempts apart."""
