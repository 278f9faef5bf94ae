"""Polish, as `text.language.Language` describes it."""

from notes2clusters.text.polish.context import CONTEXT
from notes2clusters.text.polish.dictionary import is_first_name, look_up, versions, without_negation
from notes2clusters.text.polish.guessing import guess, respellings

__all__ = [
    "CONTEXT",
    "guess",
    "is_first_name",
    "look_up",
    "respellings",
    "versions",
    "without_negation",
]
