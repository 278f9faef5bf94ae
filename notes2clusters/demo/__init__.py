"""A synthetic export with planted conditions. It describes no real patient."""

from notes2clusters.demo.export import synthetic_export, write_export

__all__ = ["synthetic_export", "write_export"]
