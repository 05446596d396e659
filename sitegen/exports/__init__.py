"""Summaries, tables and figures for pull requests and papers."""
