"""A small copy of Matplotlib's font. Embedding the whole one in a PDF costs more than drawing the figure."""

import logging
import tempfile
from functools import cache
from pathlib import Path

import matplotlib
from fontTools import subset
from matplotlib.font_manager import FontEntry, fontManager

logging.getLogger("fontTools").setLevel(logging.ERROR)
CHARACTERS = {*map(chr, range(0x20, 0x7F)), "\N{HORIZONTAL ELLIPSIS}"}


def fonts_for(text: str) -> list[str]:
    """Matplotlib uses the first; a browser uses the first that it has."""
    return [_small_font()] * (set(text) <= CHARACTERS) + ["DejaVu Sans", "Helvetica", "Arial"]


@cache
def _small_font() -> str:
    options = subset.Options(layout_features=[], hinting=False)
    options.drop_tables += ["GSUB", "GPOS", "GDEF", "MATH"]
    subsetter, path = subset.Subsetter(options), str(Path(_folder().name, "ascii.ttf"))
    subsetter.populate(unicodes=map(ord, CHARACTERS))
    with subset.load_font(Path(matplotlib.get_data_path(), "fonts/ttf/DejaVuSans.ttf"), options) as font:
        subsetter.subset(font)
        font.save(path)
    fontManager.ttflist.append(FontEntry(fname=path, name="DejaVu Sans ASCII", size="scalable"))
    return "DejaVu Sans ASCII"


@cache
def _folder() -> tempfile.TemporaryDirectory[str]:
    return tempfile.TemporaryDirectory(prefix="gputrace-")
