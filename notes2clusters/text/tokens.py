"""Split one chunk into words, numbers and punctuation, and expand its abbreviations."""

import re
import unicodedata
from enum import IntEnum
from typing import NamedTuple

from notes2clusters.text.chunks import TIE
from notes2clusters.text.tagged import Pos
from notes2clusters.text.wordlists import abbreviations, word_classes

_INVISIBLE = "\xad\u200b-\u200d\u2060\ufeff"
_LETTER = rf"(?:[^\W\d_]|[\u0300-\u036f{_INVISIBLE}])"
_TOKEN = re.compile(
    r"(?P<IDENTIFIER>(?:https?://|www\.)\S+|[\w.+-]{1,64}+@[\w-]++\.[\w.-]*\w"
    r"|[A-Za-z]{0,6}[-/]?\d{5,}\w*|\+?\d{2,3}(?:-\d{2,4}){2,4})"
    r"|(?P<DOSING>\d{1,2}[xX×]\d+(?:[.,/]\d+)?|(?:\d(?:[.,/]\d)?-){2,3}\d(?:[.,/]\d)?(?!\d)"
    r"|\d[xX×](?![^\W\d_])|[xX×]\d{1,2}(?!\d)|[qQ]\.?\d{1,2}\.?[hH]\b)"
    r"|(?P<NUMBER>\d+(?:[.,:/-]\d+){0,6}(?:(?:st|nd|rd|th)\b)?)"
    r"|(?P<code>[A-Z]\d\d\.\d{1,2}(?!\d))"
    r"|(?P<clitic>(?i:n['’]t|['’](?:s|ve|ll|re|d|m))\b)"
    rf"|(?P<word>°[CF]|[^\W\d_]{_LETTER}{{0,63}}?(?=(?i:n['’]t)\b)"
    rf"|[^\W\d_]{_LETTER}{{0,63}}+(?:['’](?:a|em|owi|ego|e)\b|\d{{1,2}}+(?![\dx]|[.,/]\d|m[gl])[A-Za-z]?+(?!{_LETTER}))?)"
    rf"|(?P<PUNCTUATION>\([-+?–]\)|[-+]ve\b|([^\w\s\x00-\x1f{_INVISIBLE}]|_)\8*+)"
)
_HIDDEN = re.compile(f"[{_INVISIBLE}]")
_AGAINST = re.compile(r"[pP]/([^\W\d_]{5,60})\b")  # p/bólowe
_LONGEST_ABBREVIATION = 7


class Ending(IntEnum):
    """Whether a token ends its sentence."""

    NO = 0
    YES = 1
    BEFORE_CAPITAL = 2  # an abbreviation's dot may be a full stop too


class Token(NamedTuple):
    """`pos` is None for a word, which its language has to read. Offsets are within the chunk."""

    text: str
    start: int
    end: int
    pos: Pos | None = None
    ending: Ending = Ending.NO
    expanded: bool = False


def split_chunk(chunk: str, language: str) -> list[Token]:
    """The tokens of a run of characters without spaces."""
    short = abbreviations(language)
    if (
        len(chunk) < 64
        and chunk.isalpha()
        and not {chunk.lower(), f"{chunk.lower()}."} & short.keys()
    ):
        return [Token(chunk, 0, len(chunk))]
    matches = list(_TOKEN.finditer(chunk))
    tokens: list[Token] = []
    at = 0
    while at < len(matches):
        length, expansion = _abbreviation(chunk, matches, at, language)
        tokens += expansion or [_token(matches[at], tokens[-1] if tokens else None, chunk)]
        at += length
    return tokens


def _token(match: re.Match[str], previous: Token | None, chunk: str) -> Token:
    text, kind = match[0], match.lastgroup or ""
    if kind == "PUNCTUATION":
        ending = Ending.NO
        if text[0] in ".!?…" and not (text == "?" and match.start() == 0 and len(chunk) > 1):
            is_initial = (
                text == "." and previous and len(previous.text) == 1 and previous.text.isalpha()
            )
            ending = Ending.BEFORE_CAPITAL if is_initial else Ending.YES
        # A rule of dashes is one token.
        shown = text if text[0] in "(" or text[-1] == "e" else text[0]
        return Token(shown, *match.span(), Pos.PUNCTUATION, ending)
    if kind.isupper():
        return Token(text, *match.span(), Pos[kind])
    word = unicodedata.normalize("NFC", _HIDDEN.sub("", text)).replace("’", "'")
    return Token(word, *match.span())


def _abbreviation(
    chunk: str, matches: list[re.Match[str]], at: int, language: str
) -> tuple[int, list[Token]]:
    """The longest abbreviation that starts at a match: how many it spans, and its tokens."""
    short, start = abbreviations(language), matches[at].start()
    if not chunk[start].isalpha():
        return 1, []
    for last in range(min(at + _LONGEST_ABBREVIATION, len(matches)) - 1, at - 1, -1):
        end = matches[last].end()
        written = chunk[start:end].replace(TIE, " ").replace("’", "'")
        key = written.lower()
        # People leave the last dot out, but a bare "lek" or "ch" is a word of its own.
        if key not in short and len(key) > 2 and ("." in key or short.get(f"{key}.")):
            key += "."
        if key not in short:
            continue
        if written.isupper() and written.isalpha() and len(written) == 2:  # "PT" is no patient
            continue
        is_dosing = key in word_classes(language)["dosing"]
        opens = key in word_classes(language)["opening"] or not (short[key] or is_dosing)
        ending = Ending.BEFORE_CAPITAL if written.endswith(".") and not opens else Ending.NO
        if not short[key]:
            pos = Pos.DOSING if is_dosing else Pos.OTHER
            return last - at + 1, [Token(key.rstrip("."), start, end, pos, ending)]
        words = [Token(word, start, end, expanded=True) for word in short[key]]
        return last - at + 1, [*words[:-1], words[-1]._replace(ending=ending)]
    if language == "pl" and (against := _AGAINST.match(chunk, start)):
        return 3, [Token(f"przeciw{against[1].lower()}", start, against.end())]
    return 1, []
