"""The stages of a run on visits, each a function of the one before it and the settings."""

import numpy as np
import pandas as pd

from notes2clusters.clustering import MMCD, GroupClustering, Skipped, cluster_group
from notes2clusters.embedding import ConceptEmbedder, VisitEmbedder
from notes2clusters.exports import CLUSTERED_SECTIONS, Export, Source, check_language, read_visits
from notes2clusters.parallel import distribute, one_thread_if
from notes2clusters.pipelines.stages import Clustered, Embedded, Extracted
from notes2clusters.settings import Settings
from notes2clusters.terminology import TermExtractor
from notes2clusters.text.trained import model_language
from notes2clusters.validation import Validation, validate_embeddings

_FEW_VISITS = 500
EXCLUSIONS = {
    "no_text": "no interview or examination",
    "no_concepts": "no frequent term in the interview or examination",
    "no_recommendation": "no recommendation (the paper's rule)",
}


def read(source: Source, settings: Settings) -> Export:
    """The export, once its text is known to be in the right language."""
    export = read_visits(source, settings.columns, settings.encoding, settings.date_order)
    check_language([export.sections[name] for name in CLUSTERED_SECTIONS], language_of(settings))
    return export


def language_of(settings: Settings) -> str:
    """A trained pipeline brings its own language."""
    return model_language(settings.spacy_model) if settings.spacy_model else settings.language


def new_extractor(settings: Settings) -> TermExtractor:
    return TermExtractor(
        language_of(settings),
        lexicons=settings.lexicons,
        spacy_model=settings.spacy_model,
        mine=settings.mine,
    )


def extract(source: Source, settings: Settings) -> Extracted:
    export, extractor = read(source, settings), new_extractor(settings)
    mentions = {
        name: found.mentions for name, found in extractor.fit_transform(export.sections).items()
    }
    return Extracted(
        export.visits, export.specialties, export.codes, export.summary, extractor, mentions
    )


def embed(extracted: Extracted, settings: Settings) -> Embedded:
    embedder = (
        VisitEmbedder.paper() if settings.preset == "paper" else VisitEmbedder(ConceptEmbedder())
    )
    given = settings.model_dump(include={"dimension", "min_count", "seed"}, exclude_none=True)
    embedder.set_params(**{f"concepts__{name}": value for name, value in given.items()})
    mentions = extracted.clustered_mentions
    doctors = extracted.doctors
    if settings.preset == "paper":  # it learns from the visits that it clusters
        counted = np.flatnonzero(~_lacks_recommendation(extracted))
        mentions = {name: own.take(counted) for name, own in mentions.items()}
        doctors = doctors[counted]
    embedder.fit(mentions, extracted.extractor.terms_, doctors)
    return Embedded(embedder, *embedder.transform(extracted.clustered_mentions))


def validate(
    extracted: Extracted, embedded: Embedded, settings: Settings, *, sweep: bool = False
) -> Validation:
    return validate_embeddings(
        embedded.embedder,
        extracted.clustered_mentions,
        extracted.extractor.terms_,
        extracted.extractor.language,
        pairs_file=settings.analogy_pairs,
        sweep=sweep,
        pretrained=settings.pretrained,
        memr_rule=settings.memr_rule,
    )


def cluster(extracted: Extracted, embedded: Embedded, settings: Settings) -> Clustered:
    excluded = unusable(extracted.visits["has_text"].to_numpy(), embedded.vectors)
    if settings.preset == "paper":
        excluded[(excluded == "") & _lacks_recommendation(extracted)] = "no_recommendation"
    visit = extracted.specialties["visit"].to_numpy()
    reasons = excluded[visit]
    places = extracted.specialties.groupby("specialty").indices
    names = sorted(places, key=lambda name: (-len(places[name]), name))
    usable = [places[name][reasons[places[name]] == ""] for name in names]
    vectors = (embedded.vectors[visit[rows]] for rows in usable)
    groups = distribute(_cluster_specialty, vectors, settings, label="Clustering")
    for rows, group in zip(usable, groups, strict=True):
        if isinstance(group, Skipped):
            reasons[rows] = group.cause
    rows = extracted.specialties.assign(excluded=pd.array(reasons, dtype="str"))
    return Clustered(rows, dict(zip(names, groups, strict=True)))


def unusable(has_text: np.ndarray, vectors: np.ndarray) -> np.ndarray:
    """For each visit, the key in `EXCLUSIONS` of why it has no vector; else an empty string."""
    with_text = np.where(vectors.any(axis=1), "", "no_concepts")
    return np.where(has_text, with_text, "no_text").astype(object)


def _cluster_specialty(vectors: np.ndarray, settings: Settings) -> GroupClustering | Skipped:
    shared = settings.model_dump(include={"neighbours", "cluster_range", "engine", "seed"})
    mmcd, method = MMCD(settings.clusters, **shared), settings.leading_method
    with one_thread_if(len(vectors) < _FEW_VISITS):
        return cluster_group(vectors, mmcd, method=method, min_visits=settings.min_visits)


def _lacks_recommendation(extracted: Extracted) -> np.ndarray:
    """The paper's rule, which applies only to an export that has recommendations."""
    lacks = np.diff(extracted.mentions["recommendations"].visit_starts) == 0
    # A stray heading in a few notes does not give an export a section of recommendations.
    has_column = any("recommendations" in source.roles for source in extracted.summary.sources)
    return np.asarray(lacks & (not lacks.all() if has_column else lacks.mean() <= 0.8))
