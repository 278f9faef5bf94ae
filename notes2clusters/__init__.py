"""Clustering reports per specialty from free-text visit notes."""
