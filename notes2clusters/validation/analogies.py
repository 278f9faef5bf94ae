"""Validate concept vectors by analogies and synonyms (visits paper, sections 4.1 and 4.2)."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.base import clone

from notes2clusters import progress
from notes2clusters.embedding import ConceptVectors, VisitEmbedder
from notes2clusters.embedding.concepts import PairCounts
from notes2clusters.lexicon.entries import spelling
from notes2clusters.parallel import thread_map
from notes2clusters.terminology.mentions import Mentions
from notes2clusters.validation.examples import example_pairs
from notes2clusters.validation.pairs import SYNONYM, collect_pairs
from notes2clusters.validation.pretrained import Pretrained, read_pretrained, shared_spaces
from notes2clusters.validation.results import Validation
from notes2clusters.validation.tasks import Space, Spaces, categories, score_task

SWEPT_DIMENSIONS = (10, 20, 30, 50, 100, 150, 200)
# The tasks need vectors of their own. A sample keeps them cheaper than the run's.
_SAMPLED_MENTIONS = 400_000

# Each section's vectors, with synonyms merged and left apart.
_Learned = dict[str, tuple[ConceptVectors, ConceptVectors]]


def validate_embeddings(
    embedder: VisitEmbedder,
    mentions: Mapping[str, Mentions],
    terms: pd.DataFrame,
    language: str,
    *,
    pairs_file: Path | str | None = None,
    sweep: bool = False,
    pretrained: Path | str | None = None,
    memr_rule: bool = False,
) -> Validation:
    """Measure the concept vectors that a fitted embedder's settings give.

    A phrase always occurs with the words nested in it, and the lexicons give related terms one
    body system. Either would build the answers in, so the headline is measured on vectors that
    are learned again without both.

    Parameters
    ----------
    mentions : what the embedder was fitted on, by section
    pairs_file : the user's pairs, asked beside the bundled and the mined ones
    sweep : also measure each of `SWEPT_DIMENSIONS`
    pretrained : a word2vec or GloVe text file to compare with
    memr_rule : leave a question's own terms among the candidates, as the memr package does
    """
    model = embedder.concepts_
    pairs = collect_pairs(terms, language, pairs_file)
    outside = read_pretrained(pretrained, set(map(spelling, terms["term"]))) if pretrained else None
    sample = _sample(mentions, model.seed)
    numberings = terms["canonical"].to_numpy(), np.arange(len(terms))

    strict = clone(model).set_params(nested=False, systems=False)

    def count(numbering: np.ndarray) -> PairCounts:
        return clone(strict).count(sample, terms.assign(canonical=numbering))

    def learn(dimension: int) -> _Learned:
        merged, apart = thread_map(clone(strict).set_params(dimension=dimension).learn, counts)
        return {section: (merged[section], apart[section]) for section in embedder.sections_}

    def spaces(learned: _Learned) -> Spaces:
        return {
            section: (Space.of(merged, numberings[0]), Space.of(apart, numberings[1]))
            for section, (merged, apart) in learned.items()
        }

    def score(found: Spaces) -> pd.DataFrame:
        return pd.DataFrame(
            {"section": section}
            | score_task(
                both[category == SYNONYM], pairs, category, memr_rule=memr_rule, seed=model.seed
            )
            for section, both in found.items()
            for category in categories(pairs)
        )

    with progress.step("Analogy tasks"):
        counts = thread_map(count, numberings)
        learned = learn(model.dimension)
        drawn = {"ours": spaces(learned)}
        accuracy = score(drawn["ours"])
        as_fitted = {name: Space.of(own, numberings[0]) for name, own in embedder.sections_.items()}
        fitted_accuracy = score({section: (own, own) for section, own in as_fitted.items()})

    swept = {}
    if sweep:
        dimensions = sorted({*SWEPT_DIMENSIONS, model.dimension})
        with progress.step("Sweeping dimensions", len(dimensions)) as advance:
            for dimension in dimensions:
                is_own = dimension == model.dimension
                swept[dimension] = accuracy if is_own else score(spaces(learn(dimension)))
                advance()

    vocabularies = [
        {"section": section, "vectors": "ours", "size": len(merged), "dimension": model.dimension}
        for section, (merged, _) in learned.items()
    ]
    compared = _on_shared_terms(learned, numberings, terms, outside) if outside else {}
    if outside:
        drawn["pretrained"] = compared["pretrained"]
        theirs = {"vectors": "pretrained", "size": outside.words, "dimension": outside.dimension}
        vocabularies += [
            {"section": section, **theirs, "shared": len(merged.vectors)}
            for section, (merged, _) in compared["ours"].items()
        ]

    examples, example_vectors = example_pairs(drawn, pairs, terms["count"].to_numpy())
    return Validation(
        accuracy=accuracy,
        fitted_accuracy=fitted_accuracy[fitted_accuracy["category"] != SYNONYM],
        sweep=_stacked(swept, "dimension"),
        pretrained=_stacked({name: score(found) for name, found in compared.items()}, "vectors"),
        vocabularies=pd.DataFrame(vocabularies),
        examples=examples,
        example_vectors=example_vectors,
        sampled_visits=next(iter(sample.values())).n_visits,
        memr_rule=memr_rule,
    )


def _on_shared_terms(
    learned: _Learned, numberings: Sequence[np.ndarray], terms: pd.DataFrame, outside: Pretrained
) -> dict[str, Spaces]:
    """The spaces of "ours" and of "pretrained", over the terms that both know."""
    compared: dict[str, Spaces] = {"ours": {}, "pretrained": {}}
    for section, both in learned.items():
        merged, apart = (
            shared_spaces(own, numbering, terms, outside)
            for own, numbering in zip(both, numberings, strict=True)
        )
        for name, spaces in compared.items():
            spaces[section] = merged[name], apart[name]
    return compared


def _sample(mentions: Mapping[str, Mentions], seed: int) -> Mapping[str, Mentions]:
    total = sum(np.count_nonzero(~found.nested) for found in mentions.values())
    if total <= _SAMPLED_MENTIONS:
        return mentions
    n_visits = next(iter(mentions.values())).n_visits
    size = -(-n_visits * _SAMPLED_MENTIONS // total)
    visits = np.sort(np.random.default_rng(seed).choice(n_visits, size, replace=False))
    return {section: found.take(visits) for section, found in mentions.items()}


def _stacked(
    tables: Mapping[int, pd.DataFrame] | Mapping[str, pd.DataFrame], name: str
) -> pd.DataFrame | None:
    """Tables one under another, with their keys in the column `name`."""
    if not tables:
        return None
    return pd.concat(tables, names=[name]).reset_index(name).reset_index(drop=True)
