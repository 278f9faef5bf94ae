"""One look for each cluster, the same in every figure and on every card.

No 30 colours can be told apart, least of all by a colour-blind reader. So the nine of Paul Tol's
"muted" scheme are combined with four shapes, and clusters also carry their numbers.
"""

PALETTE = (
    "#332288",
    "#CC6677",
    "#44AA99",
    "#DDCC77",
    "#882255",
    "#88CCEE",
    "#117733",
    "#AA4499",
    "#999933",
)
SHAPES = ("circle", "square", "diamond", "triangle-up")
INK = "#1d2733"
MUTED = "#5b6775"
GRID = "#e6e9ed"
POOLED_GREY = "#c9ced4"
ACCENT = "#1f5f8b"
CONTRAST = "#b4561e"


def colour(index: int) -> str:
    """The colour of the 0-based cluster or series; grey for pooled values, which are negative."""
    return PALETTE[index % len(PALETTE)] if index >= 0 else POOLED_GREY


def shape(index: int) -> str:
    """Its Plotly marker symbol, which is also a class in the style sheet."""
    return SHAPES[max(index, 0) // len(PALETTE) % len(SHAPES)]


def translucent(hex_colour: str, opacity: float) -> str:
    red, green, blue = bytes.fromhex(hex_colour[1:])
    return f"rgba({red},{green},{blue},{opacity})"
