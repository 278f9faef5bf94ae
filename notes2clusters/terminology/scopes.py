"""How far a cue of negation, doubt, family or history reaches.

After NegEx and ConText (Chapman et al.), with grammar in place of a fixed window: a cue carries
over a comma only into another item of its list, which has no verb and, in Polish, the case that
the cue governs. So "bez gorączki, kaszlu" denies the cough and "bez gorączki, kaszel" does not.
"""

import numpy as np

from notes2clusters.jit import kernel
from notes2clusters.terminology.cues import Scope
from notes2clusters.terminology.mentions import Status
from notes2clusters.text.tagged import (
    ANY_AGREEMENT,
    CASES,
    Boundary,
    agreement_bits,
)

# The part that a token plays in a list.
OTHER, NOUN, ADJECTIVE, VERB, PREPOSITION, AND, OR, COMMA, COLON, DASH, END = range(11)
OPEN, CLOSE, SUBJECT = range(11, 14)
DOCUMENT = 128  # a bit beside those of `Boundary`
_SENTENCE, _LINE = Boundary.SENTENCE, Boundary.LINE
_CASE_BITS = tuple(agreement_bits([case]) for case in CASES)
# No cue reaches further, which keeps an endless sentence linear.
_REACH = 80


@kernel()
def apply_cues(
    cue: np.ndarray,
    scope: np.ndarray,
    properties: np.ndarray,
    role: np.ndarray,
    agreement: np.ndarray,
    edges: np.ndarray,
    status: np.ndarray,
) -> None:
    """Raise `status` over the tokens that each cue speaks of."""
    end = 0
    for start in range(len(cue)):
        if start < end or scope[start] < 0 or scope[start] >= Scope.NONE.value:
            continue
        end = start + 1
        while end < len(cue) and cue[end] == cue[start] and not edges[end] & _SENTENCE:
            end += 1
        value, kind, cases = properties[cue[start], 0], scope[start], properties[cue[start], 2]
        first = _item_start(start, scope, role, edges)
        backward = kind == Scope.BEFORE.value
        if kind == Scope.EITHER.value or kind == Scope.MARK.value:
            if kind == Scope.MARK.value and _count(VERB, first, start, role):
                continue
            if _count(NOUN, first, start, role):
                backward = _object_precedes(first, start, end, cases, role, agreement, edges)
        if backward:
            for at in range(_list_start(first, start, cases, scope, role, agreement, edges), start):
                status[at] = max(status[at], value)
        elif end < len(cue):
            if role[end] == COLON:
                for at in range(end, _labelled_end(end, value, role, edges)):
                    status[at] = max(status[at], value)
            _reach_forward(end, value, kind, cases, scope, role, agreement, edges, status)


@kernel()
def _reach_forward(
    start: int,
    value: int,
    kind: int,
    cases: int,
    scope: np.ndarray,
    role: np.ndarray,
    agreement: np.ndarray,
    edges: np.ndarray,
    status: np.ndarray,
) -> None:
    # A list keeps the case of its first item, even where that is not the case the cue governs.
    own = _cases(start, _item_end(start, role, edges), role, agreement)
    cases = cases & own or own
    paused, depth, has_object = False, 0, False
    for at in range(start, min(start + _REACH, len(role))):
        depth += (role[at] == OPEN) - (role[at] == CLOSE)
        if edges[at] & _SENTENCE or role[at] == END or depth < 0 or scope[at] == Scope.STOP.value:
            break
        if scope[at] == Scope.AFFIRM.value and has_object and role[at - 1] != OR:
            break
        if has_object and (role[at] == COLON or role[at] == DASH) and kind != Scope.CLAUSE.value:
            break
        if role[at] == COMMA or role[at] == AND or role[at] == OR:
            continues = kind == Scope.CLAUSE.value or role[at] == OR or depth > 0
            if not (continues or _is_list_item(at + 1, cases, scope, role, agreement, edges)):
                break
            paused = False
        elif scope[at] == Scope.PAUSE.value and kind != Scope.CLAUSE.value:
            paused = has_object or kind == Scope.OBJECT.value
        elif role[at] == PREPOSITION and kind == Scope.OBJECT.value:
            paused = True
        elif not paused:
            status[at] = max(status[at], value)
            has_object |= role[at] == NOUN or role[at] == ADJECTIVE


@kernel()
def _is_list_item(
    start: int,
    cases: int,
    scope: np.ndarray,
    role: np.ndarray,
    agreement: np.ndarray,
    edges: np.ndarray,
) -> bool:
    """Whether the words after a comma or "and" go on with a list, and start nothing new."""
    if start == len(role) or role[start] == OR or role[start] == AND:
        return True
    end = _item_end(start, role, edges)
    closes_list = _count(OR, start, end, role) > 0
    for at in range(start, end):
        starts_clause = role[at] == SUBJECT or (role[at] == VERB and not closes_list)
        speaks_itself = scope[at] == Scope.AFFIRM.value or role[at] == COLON
        if starts_clause or speaks_itself or (role[at] == PREPOSITION and at == start):
            return False
        if role[at] == PREPOSITION or role[at] == OR or scope[at] >= Scope.PAUSE.value:
            break
    if cases == ANY_AGREEMENT or not closes_list:
        # "No distress, alert": adjectives alone describe something else, unless a noun follows.
        list_end = _item_end(end + 1, role, edges) if end < len(role) else end
        goes_on = end < list_end and role[end] == COMMA and _count(OR, end, list_end, role) > 0
        if not (_count(NOUN, start, end, role) or closes_list or goes_on):
            return False
    return bool(_cases(start, end, role, agreement) & cases)


@kernel()
def _object_precedes(
    first: int,
    start: int,
    end: int,
    cases: int,
    role: np.ndarray,
    agreement: np.ndarray,
    edges: np.ndarray,
) -> bool:
    """Tell "płynu nie stwierdzam w jamie" from "w jamie nie stwierdzam płynu"."""
    after = end + 1 if end < len(role) and role[end] == COLON else end
    for at in range(after, _item_end(after, role, edges)):
        if role[at] == NOUN or role[at] == ADJECTIVE or role[at] == VERB:
            return False
        if role[at] == PREPOSITION:
            return bool(
                role[first] != PREPOSITION and _cases(first, start, role, agreement) & cases
            )
        if role[at] == AND or role[at] == OR or role[at] == CLOSE:
            break
    return True


@kernel()
def _list_start(
    first: int,
    cue_start: int,
    cases: int,
    scope: np.ndarray,
    role: np.ndarray,
    agreement: np.ndarray,
    edges: np.ndarray,
) -> int:
    """Go back over the items of a list that precedes its cue: "kaszlu, kataru nie zgłasza"."""
    joined = _count(AND, first, cue_start, role) + _count(OR, first, cue_start, role) > 0
    governed = cases != ANY_AGREEMENT and _cases(first, cue_start, role, agreement) & cases != 0
    while (joined or governed) and cue_start - first < _REACH and not edges[first] & _SENTENCE:
        comma = first - 1
        earlier = _item_start(comma, scope, role, edges)
        if role[comma] != COMMA or _count(VERB, earlier, comma, role):
            break
        if not (role[earlier] == NOUN or role[earlier] == ADJECTIVE):
            break
        if not (edges[earlier] & _SENTENCE or scope[earlier - 1] < 0):
            break
        if not _cases(earlier, comma, role, agreement) & cases:
            break
        first = earlier
    return first


@kernel()
def _labelled_end(colon: int, value: int, role: np.ndarray, edges: np.ndarray) -> int:
    """The end of what a cue used as a heading covers: its line or the next, and bullets below."""
    end = colon + 1
    if value == Status.NEGATED.value and end < len(role) and not edges[end] & _LINE:
        return colon
    while end < min(len(role), colon + 3 * _REACH) and not edges[end] & DOCUMENT:
        if edges[end] & _SENTENCE:
            if _count(COLON, end, _item_end(end, role, edges), role):
                break
            numbered = role[end] == OTHER and end + 1 < len(role) and role[end + 1] >= END
            if edges[end] & _LINE and not (end == colon + 1 or role[end] == DASH or numbered):
                break
        end += 1
    return end


@kernel()
def _item_start(cue_start: int, scope: np.ndarray, role: np.ndarray, edges: np.ndarray) -> int:
    """Where the phrase before a cue begins. A colon or dash just before the cue is passed over."""
    at = cue_start
    while not edges[at] & _SENTENCE and cue_start - at < _REACH:
        before = role[at - 1]
        if before in (COMMA, END) or scope[at - 1] >= Scope.STOP.value:
            break
        if 0 <= scope[at - 1] < Scope.NONE.value:
            break
        if at < cue_start and before in (COLON, DASH):
            break
        at -= 1
    return at


@kernel()
def _item_end(start: int, role: np.ndarray, edges: np.ndarray) -> int:
    for at in range(start, min(start + _REACH, len(role))):
        if role[at] == COMMA or role[at] == END or (at > start and edges[at] & _SENTENCE):
            return at
        if edges[at] & DOCUMENT:
            return at
    return min(start + _REACH, len(role))


@kernel()
def _cases(start: int, end: int, role: np.ndarray, agreement: np.ndarray) -> int:
    """All bits of the cases that the first noun, with the adjectives that agree, can be in."""
    bits, has_noun = ANY_AGREEMENT, False
    for at in range(start, end):
        if role[at] == ADJECTIVE or (role[at] == NOUN and not has_noun):
            bits = bits & agreement[at] or bits
            has_noun |= role[at] == NOUN
        elif has_noun or role[at] == PREPOSITION:
            break
    cases = 0
    for case in _CASE_BITS:
        if bits & case:
            cases |= case
    return cases


@kernel()
def _count(wanted: int, start: int, end: int, role: np.ndarray) -> int:
    count = 0
    for at in range(start, end):
        count += role[at] == wanted
    return count
