"""Figures for a paper. They need matplotlib, and no browser or display."""
