"""Conclusions about many runs: groups, studies, rankings and statistics."""
