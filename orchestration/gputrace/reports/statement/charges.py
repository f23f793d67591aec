"""Held time at its price, for each account, user, partition, QOS and GPU model."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import date

from gputrace.errors import GputraceError
from gputrace.findings.charts import Row
from gputrace.reports import usage
from gputrace.reports.cluster import OWN, Cluster
from gputrace.reports.period import Period
from gputrace.reports.statement.prices import ANYTHING, UNKNOWN, PriceLine, Prices

SUMS = f"""
    select account, user_id, virtual_cluster, qos, gpu_model, piece_start, card_hours is null as is_share_unknown,
        fsum(columns('_hours$'))
    from {usage.TABLE} group by all order by all
"""


@dataclass(frozen=True)
class Owner:
    """What a statement's lines can be by. The fields are named after the marts' columns."""

    account: str | None
    user_id: str | None
    virtual_cluster: str | None
    qos: str | None
    gpu_model: str | None


@dataclass(frozen=True)
class Charge:
    owner: Owner
    line: PriceLine | None  # None where there is no price
    gpu_hours: float
    card_hours: float | None  # None where the share of a card is unknown
    observed_gpu_hours: float | None = None
    idle_gpu_hours: float | None = None
    idle_card_hours: float | None = None
    shared_idle_gpu_hours: float | None = None
    adjusts: date | None = None  # the closed month that it corrects

    @property
    def is_by_slice(self) -> bool:
        return self.line is not None and self.line.names_profile

    @property
    def is_held(self) -> bool:
        """False for the readings of a job that held no GPU."""
        return self.gpu_hours != 0 or self.card_hours != 0

    @property
    def billed_hours(self) -> float | None:
        return self.gpu_hours if self.is_by_slice else self.card_hours

    @property
    def cost(self) -> float | None:
        return self._priced(self.billed_hours)

    @property
    def idle_cost(self) -> float | None:
        return self._priced(self.idle_gpu_hours if self.is_by_slice else self.idle_card_hours)

    def negated(self) -> "Charge":
        cards = None if self.card_hours is None else -self.card_hours
        return replace(self, gpu_hours=-self.gpu_hours, card_hours=cards)

    def _priced(self, hours: float | None) -> float | None:
        if not self.is_held:
            return 0.0
        return None if hours is None or self.line is None else hours * self.line.price


def find_charges(cluster: Cluster, period: Period, prices: list[Prices], *, with_readings: bool = True) -> list[Charge]:
    """Each is priced by the first of `prices` that has a line for it. This leaves the period in `usage.TABLE`."""
    changes = {time for own in prices for time in own.changes}
    usage.measure_usage(cluster, period, changes, with_readings=with_readings)
    return [_charge(row, prices) for row in cluster.ask(SUMS)]


def require_prices(charges: Iterable[Charge], period: str) -> None:
    unpriced = sorted({_described(c.owner) for c in charges if c.line is None and c.is_held}, key=str)
    if any(model is None for model, _ in unpriced):
        raise GputraceError(
            f"Some GPU time of {period} is of an {UNKNOWN} model, so it has no price. Load the nodes' models with "
            f"`gputrace build slurm --inventory FILE`, or add a line for the model `{UNKNOWN}` to the prices."
        )
    if unpriced:
        names = "; ".join(f"{model}{place}" for model, place in unpriced[:10])
        raise GputraceError(
            f"There is no price for {names} in all or part of {period}. Add a line for each, or one for {ANYTHING}."
        )


def unmatched_lines(cluster: Cluster, prices: Prices) -> list[PriceLine]:
    """Return the lines that fit nothing in the cluster's whole history, as a misspelt one does."""
    kinds = cluster.ask(f"select distinct gpu_model, virtual_cluster, qos from marts.gpu_allocations where {OWN}")
    return [line for line in prices.lines if not any(line.matches(*kind.values()) for kind in kinds)]


def sum_of_known(values: Iterable[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return math.fsum(known) if known else None


def sum_if_all_known(values: Iterable[float | None]) -> float | None:
    listed = list(values)
    return None if None in listed else math.fsum(filter(None, listed))


def _charge(row: Row, prices: list[Prices]) -> Charge:
    owner = Owner(**{name: row[name] for name in Owner.__annotations__})
    lines = (own.line_for(owner.gpu_model, owner.virtual_cluster, owner.qos, row["piece_start"]) for own in prices)
    hours = {name: row[name] for name in Charge.__annotations__ if name.endswith("_hours")}
    return Charge(owner, next(filter(None, lines), None), **hours)


def _described(owner: Owner) -> tuple[str | None, str]:
    return owner.gpu_model, f" (partition {owner.virtual_cluster})" if owner.virtual_cluster else ""
