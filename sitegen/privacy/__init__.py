"""Redaction: what must not reach a public site."""
