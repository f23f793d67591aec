"""Colours that stay apart for colour-blind readers."""

# Okabe and Ito's, kept for the sources alone. The dashes tell the lines apart in greyscale.
SOURCE_COLOURS = {
    "alibaba": "#D55E00",
    "helios": "#E69F00",
    "philly": "#0072B2",
    "slurm": "#CC79A7",
    "supercloud": "#009E73",
}
SOURCE_DASHES = {"alibaba": (5, 1.5), "helios": (), "philly": (), "slurm": (1, 1.2), "supercloud": (4, 1.2, 1, 1.2)}

# Paul Tol's muted scheme, for everything else.
INDIGO, CYAN, SAND, WINE, TEAL, OLIVE = "#332288", "#88CCEE", "#DDCC77", "#882255", "#44AA99", "#999933"
GREY, PALE = "#999999", "#E4E4E4"
CATEGORY_COLOURS = (INDIGO, CYAN, WINE, SAND, TEAL, OLIVE, GREY, "#117733", "#AA4499", "#000000")
