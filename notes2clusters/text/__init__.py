"""Text to tokens, sentences, lemmas and tags."""

from notes2clusters.text.nominative import nominative_words
from notes2clusters.text.tagged import Boundary, Flag, Pos, Reading, Readings, TaggedText
from notes2clusters.text.tagger import Tagger
from notes2clusters.text.trained import TrainedTagger
from notes2clusters.text.vocabulary import Vocabulary

STORED_CLASSES = (Tagger, TrainedTagger, Vocabulary)

__all__ = [
    "STORED_CLASSES",
    "Boundary",
    "Flag",
    "Pos",
    "Reading",
    "Readings",
    "TaggedText",
    "Tagger",
    "TrainedTagger",
    "nominative_words",
]
