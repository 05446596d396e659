"""Finds the runs below RUNS, and the files of each."""
