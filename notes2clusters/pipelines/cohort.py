"""From code events to the cohort: patients with two or more diseases."""

from collections import Counter
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse

from notes2clusters import progress
from notes2clusters.embedding.sequences import SequenceCounts, Sequences, in_order
from notes2clusters.errors import UserError
from notes2clusters.exports import Source
from notes2clusters.exports.disease_codes import CodeMapping, map_codes
from notes2clusters.exports.events import BUCKETS, read_events
from notes2clusters.parallel import blocks, distribute
from notes2clusters.settings import DiseaseSettings

MOST_DISEASES = 1500
FEWEST_DISEASES = 6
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
    with progress.step("Reading events"):
        events = read_events(source, settings)
    mapping = map_codes(events.cell_counts, settings.code_system, settings.codes)
    occurrences: Counter[str] = Counter()
    for cell, diseases in mapping.diseases.items():
        occurrences.update(dict.fromkeys(diseases, events.cell_counts[cell]))
    names = sorted(sorted(occurrences, key=lambda name: (-occurrences[name], name))[:MOST_DISEASES])
    number = {name: at for at, name in enumerate(names)}
    links = [
        (at, number[name])
        for cell, at in events.cells.items()
        for name in mapping.diseases[cell]
        if name in number
    ]
    cell, disease = np.array(links, int).reshape(-1, 2).T
    by_cell = sparse.csr_array(
        (np.ones(len(links)), (cell, disease)), (len(events.cells), max(len(names), 1))
    )

    # Many diseases make large counts, so small inputs are counted in one piece.
    size = BUCKETS if events.counts["rows"] < 1_000_000 else 1
    pieces = [
        [part for bucket in events.buckets[own] for part in bucket] for own in blocks(BUCKETS, size)
    ]
    events.buckets.clear()
    counts, samples, accounts = None, [], events.counts
    with progress.step("Counting sequences"):
        while pieces:
            batch, pieces = pieces[:_BUCKETS_AT_ONCE], pieces[_BUCKETS_AT_ONCE:]
            for own, sample, left_out in distribute(
                _count, batch, by_cell, settings, _SAMPLED_CODES * size // BUCKETS
            ):
                counts = own if counts is None else counts + own
                samples.append(sample)
                accounts.update(left_out)
    assert counts is not None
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
    sample = Sequences.concatenate(samples)
    sample = sample.keep(np.flatnonzero(np.isin(sample.codes, kept)))
    sample = Sequences(np.searchsorted(kept, sample.codes), sample.starts)
    return Cohort(
        [names[at] for at in kept],
        counts.of_diseases(kept),
        sample,
        mapping,
        events.order,
        events.is_synthetic,
        dict(accounts),
    )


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
