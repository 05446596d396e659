"""Puts a site on a git branch, and writes a project's starter files."""
