"""Reads a written report."""

from bs4 import BeautifulSoup


def page(home, name):
    [path] = (home / "reports").glob(f"{name}.html")
    return BeautifulSoup(path.read_text(encoding="utf-8"), "html.parser")


def line(home, name, finding, series="slurm ours"):
    """The other cells of the series' first row in a finding's table."""
    lines = ([cell.text for cell in row.select("td")] for row in page(home, name).select(f"#{finding} tr"))
    return next(([cell for cell in cells if cell != series] for cells in lines if series in cells[:2]), None)


def reading(home, name, finding):
    return " ".join(part.text for part in page(home, name).select(f"#{finding} .reading"))
