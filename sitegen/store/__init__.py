"""The record format, the cache and the archive."""
