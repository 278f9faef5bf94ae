"""Turn a cell into the text that its author saw."""

import html
import re
import unicodedata

import pyarrow as pa
import pyarrow.compute as pc

from notes2clusters.tables import arrays

# What a spreadsheet would run. `writing` puts an apostrophe before it, and reading takes that off.
FORMULA_START = r"'*[=+\-@]"

_SPACES = "\t\xa0\u1680\u2000-\u200a\u202f\u205f\u3000"
_BREAKS = "\r\x0b\x0c\x85\u2028\u2029"
_INVISIBLE = "\x00-\x08\x0e-\x1f\x7f-\x84\x86-\x9f\xad\u200b-\u200f\u202a-\u202e\u2060-\u2069\ufeff"
_COMBINING = "\u0300-\u036f"
_PLACEHOLDER = r"[-–—_.?* ]+|NULL|[Nn]ull|\(null\)|#?N/[AD]!?|n/a|NaN|nan|NaT|<NA>|\\N"
_ENTITY = r"&(?:[A-Za-z][A-Za-z0-9]{1,8}|#[0-9]{1,7}|#[xX][0-9A-Fa-f]{1,6});"
_ESCAPE = r"_x00[01][0-9A-Fa-f]_"

_UNCLEAN = (
    f"[{_SPACES}{_BREAKS}{_INVISIBLE}{_COMBINING}]|<[A-Za-z/!?]|{_ENTITY}|{_ESCAPE}"
    f"|^(?:(?:{_PLACEHOLDER})$|'{FORMULA_START}|=\")"
).replace("\x00", r"\x00")

_BLOCK_TAGS = "p|br|div|li|ul|ol|tr|table|h[1-6]|hr|blockquote|pre|dl|dt|dd|section"
_CELL_TAGS = "td|th"
_INLINE_TAGS = (
    "a|b|i|u|s|em|strong|span|font|sub|sup|small|big|strike|mark|ins|del|img|center|tbody|thead"
    "|tfoot|col|colgroup|html|head|body|meta|link|o:p"
)
# Only known tags with well-formed attributes, so that "RR <120 i >80" keeps its numbers.
_ATTRIBUTES = r"""(?:\s++[\w:-]++\s*+=\s*+(?:"[^"<]*+"|'[^'<]*+'|[^\s"'<>]++))*+\s*+/?"""
_TAG = re.compile(
    rf"</?(?:({_BLOCK_TAGS})|({_CELL_TAGS})|{_INLINE_TAGS}){_ATTRIBUTES}>"
    rf"|<(?:style|script|title){_ATTRIBUTES}>[^<]*+</\w+>|<!--[^<>]*-->|<(?:!doctype|\?xml)[^<>]*+>",
    re.IGNORECASE,
)
_ENTITIES, _ESCAPES, _PLACEHOLDERS = map(re.compile, (_ENTITY, _ESCAPE, _PLACEHOLDER))
_CHARACTER_FIXES = [
    (re.compile(f"[{_INVISIBLE}]"), ""),
    (re.compile(f"[{_SPACES}]"), " "),
    (re.compile(f"\r\n?|[{_BREAKS}]"), "\n"),
]
_GUARDED = re.compile(f"'{FORMULA_START}")
_TEXT_FORMULA = re.compile(r'="([^"]*)"')


def clean_column(cells: pa.Array) -> pa.Array:
    """`clean_cell` of every cell. Only those that need it pass through Python."""
    if len(cells) <= arrays.FEW_TEXTS:
        return arrays.texts(map(clean_cell, cells.to_pylist()))
    cells = pc.utf8_trim(cells, " \r\n")
    unclean = arrays.matching(cells, _UNCLEAN)
    if unclean.mean() > 0.1:
        # Windows line ends are the one flaw that whole exports commonly have.
        cells = pc.replace_substring(cells, "\r\n", "\n")
        unclean = arrays.matching(cells, _UNCLEAN)
    return arrays.map_where(cells, unclean, clean_cell)


def clean_cell(cell: str) -> str:
    """Composed Unicode with plain spaces and line ends, without markup; "" for a placeholder."""
    if "_x00" in cell:
        cell = _ESCAPES.sub(lambda escape: chr(int(escape[0][2:6], 16)), cell)
    if "&" in cell:
        cell = _ENTITIES.sub(lambda entity: html.unescape(entity[0]), cell)
    if "<" in cell:
        cell = _TAG.sub(lambda tag: "\n" if tag[1] else " " if tag[2] else "", cell)
    for pattern, replacement in _CHARACTER_FIXES:
        cell = pattern.sub(replacement, cell)
    cell = _composed(cell).strip(" \n")
    if _GUARDED.match(cell):
        return cell[1:]
    if quoted := _TEXT_FORMULA.fullmatch(cell):  # ="007" is how exports protect leading zeros
        return quoted[1]
    return "" if _PLACEHOLDERS.fullmatch(cell) else cell


def _composed(cell: str) -> str:
    if unicodedata.is_normalized("NFC", cell):
        return cell
    # Composing sorts each run of marks in quadratic time, and no letter has more than a few.
    return unicodedata.normalize(
        "NFC", re.sub(f"([{_COMBINING}]{{4}})[{_COMBINING}]+", r"\1", cell)
    )
