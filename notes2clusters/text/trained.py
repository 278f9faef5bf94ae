"""Tag texts with a trained spaCy pipeline, in any language."""

from collections.abc import Iterable, Sequence
from functools import cache
from typing import Any

import numpy as np
import pyarrow as pa
from sklearn.base import BaseEstimator

from notes2clusters.errors import UserError
from notes2clusters.text.language import Candidate
from notes2clusters.text.tagged import (
    CASES,
    NUMBERS,
    Boundary,
    Flag,
    Pos,
    Reading,
    Readings,
    TaggedText,
    agreement_bits,
)
from notes2clusters.text.vocabulary import LANGUAGES

_POS = {
    "NOUN": Pos.NOUN, "PROPN": Pos.NOUN, "ADJ": Pos.ADJECTIVE, "VERB": Pos.VERB,
    "AUX": Pos.AUXILIARY, "ADV": Pos.ADVERB, "ADP": Pos.PREPOSITION, "CCONJ": Pos.CONJUNCTION,
    "SCONJ": Pos.CONJUNCTION, "PART": Pos.PARTICLE, "PRON": Pos.PRONOUN, "DET": Pos.DETERMINER,
    "NUM": Pos.NUMBER, "PUNCT": Pos.PUNCTUATION, "SYM": Pos.PUNCTUATION,
}  # fmt: skip
_PERSON_ENTITIES = {"PERSON", "PER", "persName"}


class TrainedTagger(BaseEstimator):
    """Like `Tagger`, with the tokens, lemmas and tags of the pipeline `model`. It learns nothing."""

    def __init__(self, model: str, protected: Sequence[str] = ()) -> None:
        self.model = model
        self.protected = protected

    def fit_transform(self, texts: Sequence[pa.Array]) -> list[list[TaggedText]]:
        return self.transform(texts)

    def transform(
        self, texts: Sequence[pa.Array], *, offsets: bool = False
    ) -> list[list[TaggedText]]:
        """Tag each array as one partition. Offsets are always given."""
        rows: dict[Reading, int] = {}
        protected = {word.lower() for word in self.protected}
        pipeline = _load(self.model)
        found = [_tokens(pipeline.pipe(column.to_pylist()), rows, protected) for column in texts]
        readings = Readings.from_rows(list(rows))
        return [[TaggedText(readings, *columns)] for columns in found]

    def versions(self) -> dict[str, str]:
        return {"spacy_model": "{lang}_{name} {version}".format(**_load(self.model).meta)}


def model_language(model: str) -> str:
    """The language code of a trained pipeline."""
    return str(_load(model).lang)


@cache
def _load(model: str) -> Any:
    import spacy

    try:
        pipeline = spacy.load(model)
    except OSError:
        raise UserError(
            f"spaCy has no pipeline {model!r} here. Install it, or give its folder to --spacy-model."
        ) from None
    if not any(token.pos_ for token in pipeline("test")):
        raise UserError(f"The pipeline {model!r} gives no parts of speech. Use a trained one.")
    return pipeline


def _tokens(
    documents: Iterable[Any], rows: dict[Reading, int], protected: set[str]
) -> list[np.ndarray]:
    tokens, boundaries, spans, starts = [], [], [], [0]
    for document in documents:
        pending, end = Boundary.SENTENCE | Boundary.LINE, -1
        for token in document:
            if token.is_sent_start or "\n" in token.text:
                pending |= Boundary.SENTENCE | Boundary.LINE * ("\n" in token.text)
            if token.is_space:
                continue
            reading = _reading(token)
            is_name = token.ent_type_ in _PERSON_ENTITIES and reading.lemma not in protected
            tokens.append(rows.setdefault(reading, len(rows)))
            boundaries.append(
                pending | Boundary.GLUED * (token.idx == end) | Boundary.NAME * is_name
            )
            pending, end = 0, token.idx + len(token)
            spans.append((token.idx, end))
        starts.append(len(tokens))
    offsets = np.array(spans, np.int32).reshape(-1, 2)
    return [np.array(tokens, np.int32), np.array(boundaries, np.uint8), np.array(starts), offsets]


def _reading(token: Any) -> Reading:
    pos, lemma = _POS.get(token.pos_, Pos.OTHER), (token.lemma_ or token.text).lower()
    if pos == Pos.VERB and "Part" in token.morph.get("VerbForm"):
        pos, lemma = Pos.PARTICIPLE, token.lower_
    if token.like_email or token.like_url or sum(map(str.isdigit, token.text)) > 4:
        pos = Pos.IDENTIFIER
    cases = [case for case in CASES if case[:3].title() in token.morph.get("Case")]
    numbers = [{"Sing": "sg", "Plur": "pl"}.get(number) for number in token.morph.get("Number")]
    bits = agreement_bits(cases or CASES, [number for number in numbers if number] or NUMBERS)
    flags = Flag.PROPER * (token.pos_ == "PROPN")
    if module := LANGUAGES.get(token.lang_):
        lemma, _, _, flags, _ = module.without_negation(
            token.lower_, Candidate(lemma, pos, bits, flags)
        )
    return Reading(token.text, token.lower_, "_".join(lemma.split()), pos.value, bits, flags)
