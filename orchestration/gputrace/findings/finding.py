"""What a finding is made of."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from textwrap import dedent

from gputrace.findings.charts import Chart, Row
from gputrace.findings.wording import PARTIAL, listed, number

OWN_SENTENCES = 3  # about the largest; further clusters are in the table only
PUBLIC_NAMES = 3  # how many of a public trace's users or queues a ranking shows


@dataclass(frozen=True)
class Shown:
    reading: str
    charts: list[Chart]
    table: dict[str, str] = field(default_factory=dict)  # columns to print under the charts, by heading
    lines: list[Row] | None = None  # the table's rows, where they are not the query's


Reader = Callable[[list[Row]], Shown]


@dataclass(frozen=True)
class Finding:
    name: str  # of its anchor and files
    title: str
    sql: str  # `$price` stands for the price of a GPU-hour, and `$jobs` and the like for the tables in scope.py
    read: Reader  # called with at least one row
    needs: str  # the data that it is made from; it completes "This needs ..."
    method: str
    source: str | None  # the one source that it is about
    only: str  # the readings that count for it; it is said when others are loaded
    is_sample: bool  # whether its query picks some clusters, so that an absent one lacks nothing
    # In place of `sql`, for rows that no query gives. It returns them, and the commands that give the same.
    compute: Callable[[], tuple[list[Row], str]] | None = None


@dataclass(kw_only=True)
class Section:
    """The findings of one module."""

    source: str | None = None
    findings: list[Finding] = field(default_factory=list)

    def finding(
        self, name: str, title: str, *, sql: str, needs: str, method: str = "", only: str = "", is_sample: bool = False
    ) -> Callable[[Reader], Reader]:
        def add(read: Reader) -> Reader:
            self.findings.append(
                Finding(name, title, dedent(sql).strip(), read, needs, method, self.source, only, is_sample)
            )
            return read

        return add


@dataclass
class Page(Section):
    name: str
    title: str = ""  # a page that adds to a shared one needs neither of these
    introduction: str = ""


def grouped(rows: Iterable[Row], column: str | None = None) -> dict[str, list[Row]]:
    """By default by series, or by source for rows that have none."""
    groups: dict[str, list[Row]] = {}
    for row in rows:
        groups.setdefault(row[column or ("series" if "series" in row else "source")], []).append(row)
    return groups


def total(rows: Iterable[Row], column: str) -> float:
    return sum(row[column] or 0 for row in rows)


def share(rows: list[Row], part: str, whole: str) -> float | None:
    """In percent. None where there is nothing to divide."""
    return 100 * total(rows, part) / amount if (amount := total(rows, whole)) else None


def largest(rows: Iterable[Row], column: str) -> Row:
    return max(rows, key=lambda row: row[column] or 0)


def tied(rows: list[Row], column: str) -> list[Row]:
    """All the rows with the largest value. A sentence must not name one winner where there are several."""
    top = largest(rows, column)[column] or 0
    return [row for row in rows if math.isclose(row[column] or 0, top)]


def level_with(rows: list[Row], column: str) -> str:
    """A sentence to follow one that names the row with the largest value. Empty if no other row has that value."""
    others = len(tied(rows, column)) - 1
    if not others:
        return ""
    return " One other ties with it." if others == 1 else f" {others:,} others tie with it."


def count(rows: Iterable[Row], column: str, noun: str) -> str:
    """Such as "1,200 GPU jobs"."""
    amount = total(rows, column)
    return f"{number(amount)} {noun}{'s' * (amount != 1)}"


def compared(
    rows: list[Row],
    charts: list[Chart],
    measure: Callable[[list[Row]], Row],
    sentence: Callable[[Row], str],
    table: dict[str, str],
) -> Shown:
    """A table with a line for each series, and a sentence about the user's own clusters or else about one source.

    `measure` makes a series' line from its rows. The table's first column should be the count behind the others.
    """
    lines = [{"source": own[0]["source"], "series": name, **measure(own)} for name, own in grouped(rows).items()]
    reading = " ".join(f"In {line['series']}, {sentence(line)}" for line in leading(lines, next(iter(table.values()))))
    return Shown(reading, charts, {"Cluster or trace": "series", **table}, lines)


def leading(lines: list[Row], size: str) -> list[Row]:
    """The lines that deserve a sentence: the user's own, or else the largest of the traces that are loaded whole."""
    own = [line for line in lines if is_own(line)]
    whole = [line for line in lines if not line["series"].endswith(PARTIAL)]
    if len(own) > OWN_SENTENCES:
        own = sorted(own, key=lambda line: line[size] or 0, reverse=True)[:OWN_SENTENCES]
    return own or [largest(whole or lines, size)]


def ranked(rows: list[Row], size: str, by: str) -> tuple[list[Row], list[list[Row]]]:
    """For rows that rank names within each series: the table's lines, and for each sentence the rows in first place."""
    groups = grouped(rows)
    lines = [row for own in groups.values() for row in (own if is_own(own[0]) else own[:PUBLIC_NAMES])]
    return lines, [tied(groups[top["series"]], by) for top in leading([own[0] for own in groups.values()], size)]


def winners(tops: list[Row], noun: str) -> str:
    """Such as "the user ann", or "the users ann and bob". Rows with `tied_names` say how many the query cut off."""
    names = [str(top["name"]) for top in tops[:PUBLIC_NAMES]]
    if more := tops[0].get("tied_names", len(tops)) - len(names):
        names.append(f"{more:,} more")
    return f"the {noun}s {listed(names)}" if len(names) > 1 else f"the {noun} {names[0]}"


def is_own(row: Row) -> bool:
    return row["series"] not in (row["source"], row["source"] + PARTIAL)
