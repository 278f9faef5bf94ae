"""Tasks that measure how well vectors capture known relations."""

from notes2clusters.validation.analogies import validate_embeddings
from notes2clusters.validation.results import Validation

STORED_CLASSES = (Validation,)

__all__ = ["STORED_CLASSES", "Validation", "validate_embeddings"]
