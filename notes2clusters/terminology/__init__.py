"""Terms, their labels and synonyms, and where they occur with which status."""

from notes2clusters.terminology.annotation import Annotation, annotate
from notes2clusters.terminology.extractor import TermExtractor
from notes2clusters.terminology.mentions import Mentions, Status
from notes2clusters.terminology.review import review_sheet

STORED_CLASSES = (Mentions, TermExtractor)

__all__ = [
    "STORED_CLASSES",
    "Annotation",
    "Mentions",
    "Status",
    "TermExtractor",
    "annotate",
    "review_sheet",
]
