"""Each token's status: negated, family, uncertain, history or affirmed."""

from dataclasses import dataclass

import numpy as np

from notes2clusters.terminology import scopes
from notes2clusters.terminology.cues import Scope, bundled_cues
from notes2clusters.terminology.mentions import Status
from notes2clusters.text.tagged import (
    Boundary,
    Flag,
    Pos,
    Readings,
)

_ROLE_OF_POS = np.zeros(len(Pos), np.uint8)
_ROLE_OF_POS[Pos.NOUN] = scopes.NOUN
_ROLE_OF_POS[[Pos.ADJECTIVE, Pos.PARTICIPLE]] = scopes.ADJECTIVE
_ROLE_OF_POS[[Pos.VERB, Pos.AUXILIARY]] = scopes.VERB
_ROLE_OF_POS[Pos.PREPOSITION] = scopes.PREPOSITION
_ROLE_OF_FORM = {
    **dict.fromkeys(["and", "&", "i", "oraz"], scopes.AND),
    **dict.fromkeys(["or", "nor", "ani", "lub", "czy", "albo"], scopes.OR),
    **dict.fromkeys(["he", "she", "we", "they", "there", "it"], scopes.SUBJECT),
    **dict.fromkeys("-–—=•*", scopes.DASH),
    "of": scopes.OTHER,
    ",": scopes.COMMA,
    ":": scopes.COLON,
    ";": scopes.END,
    ".": scopes.END,
    "(": scopes.OPEN,
    ")": scopes.CLOSE,
}


@dataclass(frozen=True)
class StatusReader:
    """What the rules need to know of each reading."""

    language: str
    keys: np.ndarray
    roles: np.ndarray
    agreement: np.ndarray
    fused: np.ndarray

    @classmethod
    def of(cls, readings: Readings, language: str) -> "StatusReader":
        by_form = np.array([_ROLE_OF_FORM.get(form, -1) for form in readings.form], np.int8)
        by_pos = _ROLE_OF_POS[readings.pos]
        roles = np.where((by_form < 0) | (by_pos == scopes.NOUN), by_pos, by_form).astype(np.uint8)
        fused = readings.flags & Flag.NEGATED > 0
        return cls(
            language, bundled_cues(language).keys(readings), roles, readings.agreement, fused
        )

    def read(
        self, tokens: np.ndarray, boundaries: np.ndarray, document_starts: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Each token's `Status`, and whether it is part of a cue.

        A cue's own words have the status that other cues give them.
        """
        cues = bundled_cues(self.language)
        cue = cues.find(tokens, boundaries, self.keys)
        scope = np.append(cues.properties[:, 1], -1).astype(np.int8)[cue]
        is_cue = (scope >= 0) & (scope < Scope.NONE)
        role, edges = self.roles[tokens], boundaries.copy()
        edges[document_starts[document_starts < len(edges)]] |= scopes.DOCUMENT
        inside_word = (edges[:-1] & edges[1:] & Boundary.GLUED) > 0
        role[:-1][inside_word & (role[:-1] == scopes.DASH)] = scopes.OTHER
        status = (self.fused[tokens] & ~is_cue) * np.uint8(Status.NEGATED)
        scopes.apply_cues(cue, scope, cues.properties, role, self.agreement[tokens], edges, status)
        return status, is_cue
