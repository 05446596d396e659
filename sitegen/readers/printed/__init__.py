"""Logs that a training printed."""
