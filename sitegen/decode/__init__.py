"""Turns bytes into values: text, JSON, YAML, tables and event files. It knows no trainer."""
