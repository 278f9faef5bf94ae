"""Find pasted text and doctors' habitual concepts, so that they weigh little."""

import numpy as np
from scipy import sparse

from notes2clusters import hashing
from notes2clusters.groups import membership
from notes2clusters.terminology.mentions import Mentions

RUN = 6  # this many concepts in a row do not recur by chance
_WORTH = 3  # a pasted passage of any length counts as this many concepts
_FEWEST_VISITS = 15


def _runs(mentions: Mentions) -> np.ndarray:
    """For each longest match, a hash of the `RUN` that start there; 0 if the section ends first."""
    longest = np.flatnonzero(~mentions.nested)
    concepts = np.pad(mentions.term[longest] * 8 + mentions.status[longest] + 1, (0, RUN))
    hashes = np.zeros(len(longest), np.uint64)
    for offset in range(RUN):
        hashes = hashing.extended(hashes, concepts[offset : offset + len(longest)])
    starts = np.searchsorted(longest, mentions.visit_starts)
    hashes[np.arange(len(longest)) + RUN > np.repeat(starts[1:], np.diff(starts))] = 0
    return hashes


def recurring_runs(mentions: Mentions) -> np.ndarray:
    """The sorted hashes of the runs of concepts that many visits share word for word."""
    hashes, counts = np.unique(_runs(mentions), return_counts=True)
    return hashes[(counts >= max(8, mentions.n_visits // 2000)) & (hashes > 0)]


def pasted_weights(mentions: Mentions, recurring: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each mention's weight; and for a visit that is mostly pasted its template, else -1."""
    hashes = _runs(mentions)
    known = np.searchsorted(recurring, hashes)
    opens = np.append(recurring, np.uint64(1))[known] == hashes
    opened = np.cumsum(opens)
    is_pasted = opened > np.append(np.zeros(RUN, int), opened)[: len(opened)]
    visit = mentions.visit[~mentions.nested]
    pasted = np.bincount(visit[is_pasted], minlength=mentions.n_visits)
    weights = np.where(is_pasted, _WORTH / np.maximum(pasted, _WORTH)[visit], 1).astype(np.float32)
    # The lowest hash is the same for copies that differ in a few words.
    template = np.full(mentions.n_visits, len(recurring))
    np.minimum.at(template, visit[opens], known[opens])
    is_mostly = 2 * pasted > np.bincount(visit, minlength=mentions.n_visits)
    return weights[np.cumsum(~mentions.nested) - 1], np.where(is_mostly, template, -1)


def habit_weights(sets: sparse.csr_array, doctors: np.ndarray) -> np.ndarray:
    """For each column, near 0 if it comes from doctors who write it whatever the visit is about.

    The weight belongs to the concept and not to the doctor, so a new visit needs its text alone.
    """
    members = membership(doctors)
    visits = members @ (np.diff(sets.indptr) > 0)
    uses = (members @ sets).tocoo()
    share = np.where(visits[uses.row] >= _FEWEST_VISITS, uses.data / visits[uses.row], 0)
    habitual = uses.data * np.clip((share - 0.6) / 0.25, 0, 0.95)
    by_habit = np.bincount(uses.col, habitual, sets.shape[1])
    return np.asarray(1 - by_habit / np.maximum(sets.sum(axis=0), 1), np.float32)
