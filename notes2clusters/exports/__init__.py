"""A clinic's tables to typed visits or code events."""

from notes2clusters.exports.language import check_language, detect_language
from notes2clusters.exports.sources import SYNTHETIC_PREFIX, Source, SourceSummary
from notes2clusters.exports.visits import (
    CLUSTERED_SECTIONS,
    SECTIONS,
    Export,
    ExportSummary,
    read_visits,
)

STORED_CLASSES = (ExportSummary, SourceSummary)

__all__ = [
    "CLUSTERED_SECTIONS",
    "SECTIONS",
    "STORED_CLASSES",
    "SYNTHETIC_PREFIX",
    "Export",
    "ExportSummary",
    "Source",
    "SourceSummary",
    "check_language",
    "detect_language",
    "read_visits",
]
