"""A statement's lines: its figures summed by the chosen columns, for all accounts or for one."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from typing import Any

from gputrace.findings.charts import Row
from gputrace.reports.statement.charges import Charge, Owner, sum_if_all_known, sum_of_known
from gputrace.reports.statement.figures import IDLE_JOBS, Figures

Names = tuple[str | None, ...]


@dataclass
class Line:
    names: Names = ()
    charges: list[Charge] = field(default_factory=list)
    adjustments: list[Charge] = field(default_factory=list)
    previous: list[Charge] = field(default_factory=list)
    waits_s: list[float | None] = field(default_factory=list)


class Statement:
    def __init__(self, figures: Figures, columns: list[str], subject: str | None = None) -> None:
        """`columns` are the fields of Owner that the lines are by. `subject` names the one account that it is for."""
        self.figures, self.columns, self.subject = figures, columns, subject
        self.has_previous = figures.previous is not None and figures.previous.is_loaded
        self.total = Line()
        lines: dict[Names, Line] = defaultdict(Line)

        def lines_of(owner: Owner) -> tuple[Line, Line]:
            names = tuple(getattr(owner, column) for column in columns)
            lines[names].names = names
            return lines[names], self.total

        parts = {"charges": figures.use.charges, "adjustments": figures.adjustments}
        parts["previous"] = figures.previous.charges if figures.previous else []
        for part, charges in parts.items():
            for charge in charges:
                for line in lines_of(charge.owner):
                    getattr(line, part).append(charge)
        with_hours = set(lines)
        for waits in figures.waits:
            for line in lines_of(waits.owner):
                line.waits_s += waits.waits_s
        # The wait of a job on two models is under a name such as a100+v100. That has no hours, and so gets no line.
        self.lines = sorted((lines[names] for names in with_hours), key=_largest_first)
        self.idle_jobs = figures.idle_jobs[:IDLE_JOBS]

    def numbers(self, line: Line) -> Row:
        """Return a line's unrounded values, by their columns in the CSV file."""
        row: Row = {"gpu_hours": _hours(line.charges)}
        for name in ("observed_gpu_hours", "idle_gpu_hours"):
            row[name] = sum_of_known(getattr(charge, name) for charge in line.charges)
        row["cost"] = self._cost(line.charges)
        measured = [charge for charge in line.charges if charge.idle_gpu_hours is not None]
        row["idle_cost"] = self._cost(measured, lambda charge: charge.idle_cost) if measured else None
        row["previous_gpu_hours"] = _hours(line.previous) if self.has_previous else None
        row["previous_cost"] = self._cost(line.previous) if self.has_previous else None
        row["gpu_jobs_started"] = len(line.waits_s)
        waits = sorted(wait for wait in line.waits_s if wait is not None)
        row |= {"median_wait_s": percentile(waits, 50), "p90_wait_s": percentile(waits, 90)}
        row["card_hours"] = sum_if_all_known(charge.card_hours for charge in line.charges)
        row["shared_idle_gpu_hours"] = sum_of_known(charge.shared_idle_gpu_hours for charge in line.charges)
        return row | {"adjustment_gpu_hours": _hours(line.adjustments), "adjustment_cost": self._cost(line.adjustments)}

    def csv_rows(self) -> tuple[list[str], list[list[Any]]]:
        """Unrounded and with no total, so that a column can be summed."""
        figures, period = self.figures, self.figures.use.period
        keys = {"source": figures.source, "cluster": figures.cluster, "month": period.month}
        labels = {
            "is_partial": figures.use.is_partial,
            "previous_is_partial": figures.previous and figures.previous.is_partial,
            "is_synthetic": figures.is_synthetic,
            "is_closed": figures.closed_at is not None,
            "currency": figures.prices and figures.prices.currency,
            "period_start_utc": period.since,
            "period_end_utc": period.until,
        }
        names = [*keys, *self.columns, *self.numbers(self.total), *labels]
        return names, [
            [*keys.values(), *line.names, *self.numbers(line).values(), *labels.values()] for line in self.lines
        ]

    def _cost(self, charges: list[Charge], of: Callable[[Charge], float | None] = lambda c: c.cost) -> float | None:
        return sum_if_all_known(map(of, charges)) if self.figures.prices or any(c.line for c in charges) else None


def accounts_of(figures: Figures) -> list[str | None]:
    """Return the accounts that have something to pay or to get back."""
    charges = (*figures.use.charges, *figures.adjustments)
    return sorted({charge.owner.account for charge in charges if charge.is_held}, key=lambda name: name or "")


def of_account(figures: Figures, account: str | None) -> Figures:
    """Leave out everything of other accounts. A rejected row may be anybody's, so only their number stays."""

    def own(items: Iterable[Any]) -> list[Any]:
        return [item for item in items if getattr(item, "owner", item).account == account]

    return replace(
        figures,
        use=replace(figures.use, charges=own(figures.use.charges)),
        previous=figures.previous and replace(figures.previous, charges=own(figures.previous.charges)),
        first_rejects=[],
        adjustments=own(figures.adjustments),
        waits=own(figures.waits),
        idle_jobs=own(figures.idle_jobs),
        runaways=own(figures.runaways),
        doubts=own(figures.doubts),
    )


def percentile(ordered: list[float], percent: int) -> float | None:
    """Return the shortest wait that at least this share of the waits do not exceed. It is one that happened."""
    return ordered[math.ceil(len(ordered) * percent / 100) - 1] if ordered else None


def _hours(charges: list[Charge]) -> float:
    return math.fsum(charge.gpu_hours for charge in charges)


def _largest_first(line: Line) -> tuple[float, list[str]]:
    return -_hours(line.charges), [name or "" for name in line.names]
