"""The concepts and statuses in a few texts, to see what is understood."""

from collections.abc import Sequence
from typing import Any

from notes2clusters import terminology
from notes2clusters.errors import UserError
from notes2clusters.exports import check_language
from notes2clusters.parallel import workers
from notes2clusters.pipelines import visits
from notes2clusters.pipelines.runs import load
from notes2clusters.settings import Location, Settings
from notes2clusters.tables import arrays


def annotate(
    texts: str | Sequence[str],
    run: Location | None = None,
    *,
    config: Location | None = None,
    **settings: Any,
) -> list[terminology.Annotation]:
    """Each text's tokens and concepts, by a `run`'s terminology or by one learned from `texts`."""
    resolved, texts = (
        Settings.resolve(config, settings),
        [texts] if isinstance(texts, str) else texts,
    )
    if run is not None and (resolved.lexicons or resolved.spacy_model):
        raise UserError(
            "A run's terminology is fixed. Give either --run, or --lexicon and --spacy-model."
        )
    with workers(resolved.jobs, resolved.scheduler):
        if run is not None:
            return load(run).annotate(texts)
        extractor = visits.new_extractor(resolved)
        check_language([arrays.texts(texts)], extractor.language)
        return terminology.annotate(extractor.fit({"interview": texts}), texts)
