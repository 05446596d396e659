"""Turns the pictures, videos, samples and histograms that readers saw into a run's albums."""
