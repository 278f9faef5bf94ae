"""From code events to the cohort: patients with two or more diseases."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

import numpy as np
import pandas as pd
from scipy import sparse

from notes2clusters import progress
from notes2clusters.embedding.codes import Mca
from notes2clusters.embedding.sequences import SequenceCounts, Sequences, in_order
from notes2clusters.errors import UserError
from notes2clusters.exports import Source
from notes2clusters.exports.disease_codes import CodeMapping, map_codes
from notes2clusters.exports.disease_lists import FEWEST_DISEASES
from notes2clusters.exports.events import BUCKETS, Events, read_events
from notes2clusters.parallel import blocks, distribute
from notes2clusters.settings import DiseaseSettings

MOST_DISEASES = 1500
_SAMPLED_CODES = 600_000
_BUCKETS_AT_ONCE = 4


@dataclass(frozen=True)
class Cohort:
    """`counts` follow `diseases`. `sample` holds some patients' whole sequences."""

    diseases: list[str]
    counts: SequenceCounts
    sample: Sequences
    mapping: CodeMapping
    order: str
    is_synthetic: bool
    accounts: dict[str, int]

    @cached_property
    def mca(self) -> Mca:
        return Mca.of(self.counts.together, self.counts.patients)

    @property
    def unmapped(self) -> pd.DataFrame:
        """The codes that were left out, the commonest first."""
        kinds = {"unmapped": self.mapping.unmapped, "ICD-9 or ICD-10": self.mapping.ambiguous}
        rows = [
            (code, reason, count)
            for reason, codes in kinds.items()
            for code, count in codes.items()
        ]
        return pd.DataFrame(rows, columns=["code", "reason", "events"]).sort_values(
            ["events", "code"], ascending=[False, True]
        )


def build_cohort(source: Source, settings: DiseaseSettings) -> Cohort:
    """Read the events, map their codes, and count the patients' sequences."""
    with progress.step("Reading events"):
        events = read_events(source, settings)
    mapping = map_codes(events.cell_counts, settings.code_system, settings.codes)
    occurrences: Counter[str] = Counter()
    for cell, diseases in mapping.diseases.items():
        occurrences.update(dict.fromkeys(diseases, events.cell_counts[cell]))
    names = sorted(sorted(occurrences, key=lambda name: (-occurrences[name], name))[:MOST_DISEASES])
    with progress.step("Counting sequences"):
        counts, sample = _count_buckets(events, _by_cell(events, mapping, names), settings)
    accounts = events.counts
    kept = np.flatnonzero(np.diag(counts.together) >= settings.min_patients)
    accounts.update(
        codes_unmapped=mapping.unmapped.total(),
        codes_ambiguous=mapping.ambiguous.total(),
        diseases_too_rare=len(occurrences) - len(kept),
        patients_kept=counts.patients,
    )
    if len(kept) < FEWEST_DISEASES:
        raise UserError(
            f"Only {len(kept)} diseases occur in {settings.min_patients} or more of "
            f"the {counts.patients:,} patients with two or more "
            f"diseases; {FEWEST_DISEASES} are needed "
            f"({mapping.unmapped.total():,} codes mapped to no disease). Export more "
            "patients, or check --codes and --code-system."
        )
    sample = sample.keep(np.flatnonzero(np.isin(sample.codes, kept)))
    sample = Sequences(np.searchsorted(kept, sample.codes), sample.starts)
    return Cohort(
        diseases=[names[at] for at in kept],
        counts=counts.of_diseases(kept),
        sample=sample,
        mapping=mapping,
        order=events.order,
        is_synthetic=events.is_synthetic,
        accounts=dict(accounts),
    )


def _by_cell(events: Events, mapping: CodeMapping, names: list[str]) -> sparse.csr_array:
    """The 0/1 matrix of the code columns' distinct cells by the diseases in `names`."""
    number = {name: at for at, name in enumerate(names)}
    links = [
        (at, number[name])
        for cell, at in events.cells.items()
        for name in mapping.diseases[cell]
        if name in number
    ]
    cell, disease = np.array(links, int).reshape(-1, 2).T
    shape = len(events.cells), max(len(names), 1)
    return sparse.csr_array((np.ones(len(links)), (cell, disease)), shape)


def _count_buckets(
    events: Events, by_cell: sparse.csr_array, settings: DiseaseSettings
) -> tuple[SequenceCounts, Sequences]:
    """Consume the buckets, and add the patients that are left out to `events.counts`."""
    # Many diseases make large counts, so small inputs are counted in one piece.
    size = BUCKETS if events.counts["rows"] < 1_000_000 else 1
    pieces = [list(chain.from_iterable(events.buckets[own])) for own in blocks(BUCKETS, size)]
    events.buckets.clear()
    counts, samples, sampled = None, [], _SAMPLED_CODES * size // BUCKETS
    while pieces:
        batch, pieces = pieces[:_BUCKETS_AT_ONCE], pieces[_BUCKETS_AT_ONCE:]
        for own, sample, left_out in distribute(_count, batch, by_cell, settings, sampled):
            counts = own if counts is None else counts + own
            samples.append(sample)
            events.counts.update(left_out)
    assert counts is not None
    return counts, Sequences.concatenate(samples)


def _count(
    parts: list[np.ndarray], by_cell: sparse.csr_array, settings: DiseaseSettings, sampled: int
) -> tuple[SequenceCounts, Sequences, dict[str, int]]:
    multiple, ages = in_order(np.concatenate(parts), by_cell, settings.seed)
    unique = multiple.unique()
    is_old_enough = ages >= (settings.min_age or -1)
    kept = is_old_enough & (np.diff(unique.starts) > 1)
    multiple, unique = multiple.of_patients(kept), unique.of_patients(kept)
    left_out = {
        "patients_too_young": int((~is_old_enough).sum()),
        "patients_with_one_disease": int((is_old_enough & ~kept).sum()),
    }
    # Patients come in the order of their hashes, so the first are a random sample.
    sample = multiple.of_patients(multiple.starts[:-1] < sampled)
    return SequenceCounts.of(multiple, unique, ages[kept], by_cell.shape[1]), sample, left_out
