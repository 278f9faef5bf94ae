"""Split notes into sections at the headings of `lexicons/<language>/headings.csv`."""

import re
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from notes2clusters.lexicon.bundled import LANGUAGES, bundled_rows
from notes2clusters.tables import arrays, normalise_header

SECTIONS = ("interview", "examination", "diagnosis", "recommendations")
CLUSTERED_SECTIONS = SECTIONS[:2]

_LONGEST = 70
_MOST_WORDS = 7
# A label that opens a line, after any bullet or number, and what closes it. `re` finds a fixed
# character much faster than an anchor, so notes are searched with a line break put before them.
_OPENING = re.compile(
    rf"\n[ \t*#>•\[=_-]{{0,12}}(?:(?:\d{{1,2}}|[IVX]{{1,4}})[.)] ?)?"
    rf"(?=[^\n:]{{0,{_LONGEST + 1}}}+(?::|$)|[^\n:]{{0,{_LONGEST + 1}}} - )"  # spares long lines
    rf"([^\W\d_](?:(?! - )[^\n:]){{0,{_LONGEST}}}+)(:| - |$)",
    re.MULTILINE,
)
_COLON = re.compile(":")
_AFTER_CAPITAL = re.compile(r":(?:(?<=[A-Z]:)|(?<=[A-Z] :))")
_WORDS_BEFORE = re.compile(r"[^\W\d_]+(?:[/&][^\W\d_])?")
_LETTER = re.compile(r"(?:^|(?<=[.;] ))([A-Z]) ?:", re.MULTILINE)


class Heading(NamedTuple):
    """Where a heading stands in a note. An unknown one in capitals has no `section`."""

    start: int
    end: int
    section: str
    kind: str


def may_have_headings(cells: pa.Array) -> np.ndarray:
    """A quick test that spares most one-line cells the search."""
    return arrays.matching(cells, rf"[:\n]| - |(?i:{_leads().pattern})")


def split_note(note: str, home: str = "interview") -> dict[str, str]:
    """The text of each section that the note has, without the headings."""
    parts: dict[str, list[str]] = {}
    for section, start, end in section_spans(note, home):
        if text := note[start:end].strip(" \n*#"):
            parts.setdefault(section, []).append(text)
    return {section: "\n".join(texts) for section, texts in parts.items()}


def section_spans(note: str, home: str = "interview") -> Iterator[tuple[str, int, int]]:
    """The section, start and end of each stretch of text between headings."""
    section, start, seen = home, 0, {home}
    for heading in find_headings(note):
        # Advice lists drugs and tests under headings of its own; they must not reach the vectors.
        withheld = section == "recommendations" or home not in CLUSTERED_SECTIONS
        if heading.kind == "unknown":
            if withheld or section != "diagnosis" or not note[start : heading.start].strip():
                continue
            heading = Heading(heading.start, heading.start, home, "main")
        elif withheld and heading.section in CLUSTERED_SECTIONS:
            is_first = heading.section not in seen and home in CLUSTERED_SECTIONS
            if not (heading.kind == "main" or (heading.kind in ("once", "cue") and is_first)):
                continue
        elif heading.kind == "lead" and section == "diagnosis" and heading.section in seen:
            continue
        yield section, start, heading.start
        section, start = heading.section, heading.start if heading.kind == "cue" else heading.end
        seen.add(section)
    yield section, start, len(note)


def find_headings(note: str) -> list[Heading]:
    """The note's headings in order, none overlapping."""
    found = [
        *_opening_lines(note),
        *_before_colons(note),
        *_leading_sentences(note),
        *_letters(note),
    ]
    headings: list[Heading] = []
    for heading in sorted(found, key=lambda one: (one.start, one.kind == "unknown", -one.end)):
        if not headings or heading.start >= headings[-1].end:
            headings.append(heading)
    return headings


def _opening_lines(note: str) -> Iterator[Heading]:
    for match in _OPENING.finditer(f"\n{note}"):
        label, closed = match[1], match[2] == ":"
        if not closed and label.islower() and label.rstrip().endswith((".", ",")):
            continue
        known = _known(label) or ((closed or label.isupper()) and _by_word(label))
        if known and (closed or known[1] != "minor" or label.isupper()):
            yield Heading(match.start(), match.end() - 1, *known)
        elif closed and label.isupper() and note.endswith("\n\n", 0, match.start()):
            yield Heading(match.start(), match.end() - 1, "", "unknown")


def _before_colons(note: str) -> Iterator[Heading]:
    """Headings inside a line. Each opens a sentence, has a capital, or starts withheld text."""
    for colon in _COLON.finditer(note):
        if not _may_end_heading(note[max(0, colon.start() - 4) : colon.start()]):
            continue
        reach = max(0, colon.start() - _LONGEST)
        reach = max(reach, note.rfind("\n", reach, colon.start()) + 1)
        for word in list(_WORDS_BEFORE.finditer(note, reach, colon.start()))[-4:]:
            label = note[word.start() : colon.start()]
            known = _known(label)
            if not known or known[1] == "minor" or len(label.strip()) < 3:
                continue
            before = note[max(0, word.start() - 4) : word.start()].rstrip(" ")[-1:]
            after_word = before.isalpha()
            capital = label[0].isupper() and not before.isupper()
            if not after_word or capital or (known[0] not in CLUSTERED_SECTIONS and len(label) > 7):
                yield Heading(word.start(), colon.end(), *known)
                break


def _leading_sentences(note: str) -> Iterator[Heading]:
    for match in _opening_leads().finditer(f"\n{note}"):
        if known := _known(match[1]):
            yield Heading(match.start(1) - 1, match.end() - 1, *known)


def _letters(note: str) -> Iterator[Heading]:
    """S, O, A, P and their Polish kin count only as a set: "P: 72" alone is a pulse."""
    if len(_AFTER_CAPITAL.findall(note)) < 2:
        return
    matches = list(_LETTER.finditer(note))
    for letters in _listed().letter_sets:
        own = [match for match in matches if match[1].lower() in letters]
        sections = [letters[match[1].lower()] for match in own]
        if len(set(sections)) > (1 if "interview" in sections else 2):
            for match, section in zip(own, sections, strict=True):
                if not re.match(r" ?\d{2,3}\b", note[match.end() : match.end() + 5]):
                    yield Heading(match.start(), match.end(), section, "main")


@lru_cache(maxsize=2**16)
def _known(label: str) -> tuple[str, str] | None:
    key = normalise_header(label)
    return None if key == "ap" and label.isalpha() else _listed().headings.get(key)


@lru_cache(maxsize=2**16)
def _may_end_heading(last_characters: str) -> bool:
    """Most colons follow a measurement's name, and this spares them the search."""
    end = normalise_header(last_characters)
    return any(key.endswith(end) or end.endswith(key) for key in _listed().headings)


@lru_cache(maxsize=2**16)
def _by_word(label: str) -> tuple[str, str] | None:
    """A heading told by one of its words, such as "POSTOPERATIVE DIAGNOSES"."""
    words = [normalise_header(word) for word in _WORDS_BEFORE.findall(label)]
    if len(words) > (_MOST_WORDS if label.isupper() else 3) or re.search(r"[.,;] |\?", label):
        return None
    # In a sentence that ends in a colon, the word is not at the edge.
    telling = words if label.isupper() or label.istitle() else words[:1] + words[-1:]
    sections = [_listed().words[word] for word in telling if word in _listed().words]
    if not sections:
        return None
    if {"family", "past", "rodzinny"}.intersection(words) and "interview" in sections:
        return "interview", "cue"
    withheld = [section for section in sections if section not in CLUSTERED_SECTIONS]
    return (max(withheld, key=SECTIONS.index), "main") if withheld else (sections[0], "minor")


@cache
def _leads() -> re.Pattern[str]:
    leads = [
        heading
        for language in LANGUAGES
        for row in bundled_rows(language, "headings")
        if row["kind"] == "lead"
        for heading in row["headings"].split("|")
    ]
    return re.compile("|".join(lead.replace(".", r"\.") for lead in leads))


@cache
def _opening_leads() -> re.Pattern[str]:
    return re.compile(rf"[\n.;](?:(?<=\n)|(?<!\n) ) ?((?i:{_leads().pattern}))(?!\w)[:,]?")


class _Listed(NamedTuple):
    """Whole headings with their section and kind; the sections of telling words and of letters."""

    headings: dict[str, tuple[str, str]]
    words: dict[str, str]
    letter_sets: list[dict[str, str]]


@cache
def _listed() -> _Listed:
    """Both languages' headings are always active."""
    headings, words, letter_sets = {}, dict[str, str](), []
    for language in LANGUAGES:
        letter_sets.append(letters := dict[str, str]())
        for row in bundled_rows(language, "headings"):
            for key in map(normalise_header, row["headings"].split("|")):
                if row["kind"] in ("word", "letter"):
                    (words if row["kind"] == "word" else letters)[key] = row["section"]
                else:
                    headings[key] = row["section"], row["kind"]
    return _Listed(headings, words, letter_sets)
