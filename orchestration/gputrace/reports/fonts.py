"""A small copy of the charts' font. Matplotlib cuts the font down again for each PDF, which is slow for a large one."""

import tempfile
from functools import cache
from pathlib import Path

from fontTools import subset
from matplotlib import get_data_path
from matplotlib.font_manager import fontManager

LATIN_FONT = "Chart Latin"  # its own name, so that the whole font is still found for other characters
CHARACTERS = [*range(0x20, 0x7F), *range(0xA0, 0x100), *range(0x2010, 0x2027), 0x2212]
FAMILY_NAME, POSTSCRIPT_NAME, TYPOGRAPHIC_NAME = 1, 6, 16  # ids in a font's table of names
# Matplotlib's own files. A system's copy may state another weight, of which Matplotlib then warns.
FILES = {"normal": "DejaVuSans.ttf", "bold": "DejaVuSans-Bold.ttf"}


@cache
def add_latin_font() -> tempfile.TemporaryDirectory[str]:
    """Make `LATIN_FONT` known to Matplotlib. The cache keeps its folder until the process ends."""
    folder = tempfile.TemporaryDirectory(prefix="gputrace-")
    for weight, file in FILES.items():
        options = subset.Options(layout_features=[], legacy_kern=True, notdef_outline=True)
        options.drop_tables += ["FFTM", "GDEF", "GPOS", "GSUB", "MATH"]
        cutter = subset.Subsetter(options)
        cutter.populate(unicodes=CHARACTERS)
        with subset.load_font(str(Path(get_data_path(), "fonts", "ttf", file)), options) as font:
            cutter.subset(font)
            names = {FAMILY_NAME: LATIN_FONT, TYPOGRAPHIC_NAME: LATIN_FONT, POSTSCRIPT_NAME: f"ChartLatin-{weight}"}
            for record in font["name"].names:
                record.string = names.get(record.nameID, record.string)
            font.save(path := Path(folder.name, f"{weight}.ttf"))
        fontManager.addfont(path)
    return folder
