"""What the findings on the page Prediction share."""

from gputrace.findings.colours import SAND, TEAL, WINE
from gputrace.findings.wording import PARTIAL

NEEDS = "jobs that were submitted in a covered hour, and the studies that `gputrace build --studies` makes"
PREDICTOR_COLOURS = {"trees": WINE, "recent": TEAL, "seasonal": TEAL, "persistence": SAND, "size alone": SAND}
IS_PUBLIC = f"series in (source, source || '{PARTIAL}')"
NAME = f"if({IS_PUBLIC} and cluster != source, source || ' ' || cluster || series[len(source) + 1:], series) as name"
PANEL_NOTE = "At most two clusters are shown: your own first, then whole traces, and of those the largest."


def panels_of(rows: str, size: str = "jobs") -> str:
    """A subquery of the clusters to draw. A panel for every one would crowd the page."""
    return f"""(
        select source, cluster from {rows} group by source, series, cluster
        order by {IS_PUBLIC}, series = source || '{PARTIAL}', max({size}) desc, source, cluster limit 2
    )"""
