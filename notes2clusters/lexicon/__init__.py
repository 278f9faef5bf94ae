"""Bundled and users' lexicons."""
