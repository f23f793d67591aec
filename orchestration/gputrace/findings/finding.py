"""What a finding is made of."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from textwrap import dedent

from gputrace.findings.charts import Chart, Row
from gputrace.findings.wording import listed, percent


@dataclass(frozen=True)
class Shown:
    reading: str
    charts: list[Chart]
    table: dict[str, str] = field(default_factory=dict)  # columns to print under the charts, by heading


Reader = Callable[[list[Row]], Shown]


@dataclass(frozen=True)
class Finding:
    name: str  # of its anchor and files
    title: str
    sql: str  # `$price` stands for the price of a GPU-hour, and `$series` for the column in own_clusters.py
    read: Reader  # called with at least one row
    needs: str  # what a source lacks when it has no rows
    method: str
    source: str | None  # the one source that it is about
    is_sample: bool  # whether its query picks some clusters, so that an absent one lacks nothing


@dataclass(kw_only=True)
class Section:
    """The findings of one module."""

    source: str | None = None
    findings: list[Finding] = field(default_factory=list)

    def finding(
        self, name: str, title: str, *, sql: str, needs: str, method: str = "", is_sample: bool = False
    ) -> Callable[[Reader], Reader]:
        def add(read: Reader) -> Reader:
            self.findings.append(Finding(name, title, dedent(sql).strip(), read, needs, method, self.source, is_sample))
            return read

        return add


@dataclass
class Page(Section):
    name: str
    title: str = ""  # a page that adds to a shared one needs neither of these
    introduction: str = ""
    pooling: str = ""  # said when the user has several clusters, if the page adds them together


def grouped(rows: Iterable[Row], column: str | None = None) -> dict[str, list[Row]]:
    """By default by series, or by source for rows that have none."""
    groups: dict[str, list[Row]] = {}
    for row in rows:
        groups.setdefault(row[column or ("series" if "series" in row else "source")], []).append(row)
    return groups


def total(rows: Iterable[Row], column: str) -> float:
    return sum(row[column] or 0 for row in rows)


def share(rows: list[Row], part: str, whole: str) -> float:
    return 100 * total(rows, part) / (total(rows, whole) or 1)


def largest(rows: Iterable[Row], column: str) -> Row:
    return max(rows, key=lambda row: row[column] or 0)


def spread(rows: Iterable[Row], measure: Callable[[list[Row]], float]) -> str:
    """A percentage for each source; of more than two, the lowest and the highest. Own clusters are always named."""
    groups = grouped(rows)
    values = {name: measure(own) for name, own in groups.items()}
    parts = {name: f"{percent(value)} in {name}" for name, value in values.items()}
    clusters = [parts.pop(name) for name, own in groups.items() if name != own[0]["source"]]
    ranked = [parts[name] for name in sorted(parts, key=lambda name: (values[name], name))]
    sources = f"from {ranked[0]} to {ranked[-1]}" if len(ranked) > 2 else listed(ranked)
    if clusters and sources:
        return f"{listed(clusters)}, against {'a range ' * (len(ranked) > 2)}{sources}"
    return sources or listed(clusters)


def in_each(rows: Iterable[Row], phrase: Callable[[list[Row]], str]) -> str:
    """Such as "$12 in helios and $40 in philly"."""
    return listed(f"{phrase(own)} in {source}" for source, own in grouped(rows).items())
