"""Connects the stages, for visits and for diseases, and owns the run folder."""
