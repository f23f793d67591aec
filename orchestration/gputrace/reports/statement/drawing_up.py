"""Draws up a period's figures from the warehouse, the price file and the closed months."""

from collections.abc import Callable
from dataclasses import replace
from datetime import date

from gputrace.build.waiting import find_waiting
from gputrace.errors import GputraceError
from gputrace.home.catalog import Catalog
from gputrace.home.layout import Home
from gputrace.home.ledger import Ledger
from gputrace.progress import warn
from gputrace.reports.cluster import OWN, Cluster
from gputrace.reports.period import Period, month_after, month_before
from gputrace.reports.statement.charges import unmatched_lines
from gputrace.reports.statement.closing import find_adjustments, load_closed
from gputrace.reports.statement.figures import Figures, Use, find_figures, find_use
from gputrace.reports.statement.prices import Prices
from gputrace.zones import to_local

HELD = f"""
    select min(started_at) as first, max(ended_at - interval 1 microsecond) as last
    from marts.gpu_allocations where {OWN}
"""


def draw_up(home: Home, cluster: Cluster, period: Period, prices: Prices | None) -> Figures:
    """Return the figures of a period that is not a closed month."""
    ledger, catalog = Ledger(home, cluster.source, cluster.name), Catalog.load(home)
    if period.month:
        period = _between_closed_months(ledger, period, period.month)
    figures = find_figures(cluster, period, prices)
    if period.month:
        figures.previous = _previous(cluster, ledger, month_before(period.month), period.zone, prices)
        figures.adjustments = find_adjustments(cluster, ledger, period.month, prices)
    if not (figures.use.is_loaded or figures.adjustments):
        raise GputraceError(_nothing_loaded(cluster, period))
    waiting = (load.partition for load in find_waiting(home, catalog))
    figures.unpublished_loads = sum(
        (p.source, p.options.get("cluster")) == (cluster.source, cluster.name) for p in waiting
    )
    figures.is_synthetic = catalog.is_synthetic(home)
    return figures


def fitted_prices(cluster: Cluster, prices: Prices, zone: str, as_stored: Callable[[str], str]) -> Prices:
    """Return the prices with each QOS as stored, which may be a hash or an alias. Warn of lines that fit nothing."""
    fitted = replace(prices, lines=tuple(replace(line, qos=line.qos and as_stored(line.qos)) for line in prices.lines))
    typed = {line.line: line for line in prices.lines}
    for line in unmatched_lines(cluster, fitted):
        warn(f"{prices.file}, line {line.line} ({typed[line.line].describe(zone)}) matches nothing in {cluster.name}.")
    return fitted


def _between_closed_months(ledger: Ledger, period: Period, month: date) -> Period:
    """A neighbour that was closed in another zone keeps its edge, or some hours would be billed twice or never."""
    before, after = load_closed(ledger, month_before(month)), load_closed(ledger, month_after(month))
    since = before.use.period.until if before else period.since
    return replace(period, since=since, until=after.use.period.since if after else period.until)


def _previous(cluster: Cluster, ledger: Ledger, month: date, zone: str, prices: Prices | None) -> Use:
    if closed := load_closed(ledger, month):
        if prices and closed.prices and not prices.has_currency_of(closed.prices):
            return replace(closed.use, charges=[replace(charge, line=None) for charge in closed.use.charges])
        return closed.use
    period = _between_closed_months(ledger, Period.of_month(month, zone), month)
    return find_use(cluster, period, prices, with_readings=False)


def _nothing_loaded(cluster: Cluster, period: Period) -> str:
    [held] = cluster.ask(HELD)
    text = f"The home has nothing of {cluster.name} for {f'{period.month:%Y-%m}' if period.month else period}."
    if held["first"] is None:
        return text
    first, last = (to_local(held[edge], period.zone) for edge in ("first", "last"))
    return f"{text} It has GPU time from {first:%Y-%m} to {last:%Y-%m}."
