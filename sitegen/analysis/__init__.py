"""What a run's numbers mean. Nothing here knows a format."""
