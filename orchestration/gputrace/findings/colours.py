"""Colours that stay apart for colour-blind readers."""

from dataclasses import dataclass

# For a source's further clusters. The lists are of different lengths, so that their combinations are slow to repeat.
CLUSTER_SHADES = (0, -0.38, 0.45, -0.2, 0.25)  # the part that is white or, below 0, black
CLUSTER_DASHES = ((2.5, 1), (6, 1, 1, 1, 1, 1), (1, 2.6))
CLUSTER_MARKERS = "PX*<>ph"

# Paul Tol's muted scheme. The sources have Okabe and Ito's colours, which are kept for them alone.
INDIGO, CYAN, SAND, WINE, TEAL, OLIVE = "#332288", "#88CCEE", "#DDCC77", "#882255", "#44AA99", "#999933"
GREY = "#999999"
CATEGORY_COLOURS = (INDIGO, CYAN, WINE, SAND, TEAL, OLIVE, GREY, "#117733", "#AA4499", "#000000")


@dataclass(frozen=True)
class Style:
    colour: str | None = None  # None takes a spare one
    dashes: tuple[float, ...] = ()  # they tell lines apart in greyscale
    marker: str = "o"


def cluster_style(source: Style, place: int) -> Style:
    """`place` counts the user's own clusters. The first has the source's style, and the rest shades of its colour."""
    if source.colour is None or place == 0:
        return source
    shade = CLUSTER_SHADES[place % len(CLUSTER_SHADES)]
    channels = (round(value * (1 - abs(shade)) + 255 * max(shade, 0)) for value in bytes.fromhex(source.colour[1:]))
    return Style(
        f"#{bytes(channels).hex()}",
        CLUSTER_DASHES[(place - 1) % len(CLUSTER_DASHES)],
        CLUSTER_MARKERS[(place - 1) % len(CLUSTER_MARKERS)],
    )
