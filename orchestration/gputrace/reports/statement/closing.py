"""Closed months: storing one, and what has changed in it since."""

import json
from collections import defaultdict
from datetime import date
from pathlib import Path
from typing import Any

import pydantic

from gputrace.errors import GputraceError
from gputrace.home.layout import read_json, write_text
from gputrace.home.ledger import Ledger
from gputrace.home.removals import Removals, load_removals
from gputrace.reports.cluster import Cluster
from gputrace.reports.period import month_before
from gputrace.reports.statement.charges import Charge, find_charges, require_prices, sum_if_all_known
from gputrace.reports.statement.figures import Figures
from gputrace.reports.statement.prices import Prices

NOISE_HOURS = 1e-6  # sums of the same time in another order differ by less
STORED = pydantic.TypeAdapter(Figures)


def load_closed(ledger: Ledger, month: date) -> Figures | None:
    path = ledger.month_file(month)
    if not path.exists():
        return None
    try:
        return STORED.validate_json(path.read_bytes())
    except pydantic.ValidationError:
        raise GputraceError(f"{path} holds a closed month and is damaged. Restore it from a backup.") from None


def save_closed(ledger: Ledger, month: date, figures: Figures) -> None:
    write_text(ledger.month_file(month), STORED.dump_json(figures).decode())


def find_adjustments(cluster: Cluster, ledger: Ledger, month: date, prices: Prices | None) -> list[Charge]:
    """Return what has changed in the closed months just before this open one, and has not been billed since."""
    removed_before = load_removals(ledger.home, cluster.source, cluster.name).before
    later: list[Charge] = []  # the adjustments that closed months have carried
    later_prices = [prices]  # oldest first
    found: list[Charge] = []
    while closed := load_closed(ledger, month := month_before(month)):
        # Data that was dropped for its age is no reason for a refund.
        if removed_before and closed.use.period.since < removed_before:
            break
        billed = [*closed.use.charges, *(charge for charge in later if charge.adjusts == month)]
        # The month keeps its own prices. What they have no line for keeps the first later price that it had.
        later_prices.insert(0, closed.prices)
        lists = [own for own in later_prices if own and closed.prices and own.has_currency_of(closed.prices)]
        current = find_charges(cluster, closed.use.period, lists, with_readings=False)
        changes = differences(billed, current, month)
        if changes and closed.prices:
            _require_one_currency(closed.prices, prices, month)
            require_prices(changes, f"the closed month {month:%Y-%m}")
        found, later = changes + found, later + closed.adjustments
    return found


def differences(billed: list[Charge], current: list[Charge], month: date) -> list[Charge]:
    alike: dict[object, list[Charge]] = defaultdict(list)
    for charge in [*current, *(charge.negated() for charge in billed)]:
        alike[charge.owner, charge.line, charge.card_hours is None].append(charge)
    changes = []
    for own in alike.values():
        gpu_hours = sum(charge.gpu_hours for charge in own)
        card_hours = sum_if_all_known(charge.card_hours for charge in own)
        if abs(gpu_hours) > NOISE_HOURS or abs(card_hours or 0) > NOISE_HOURS:
            changes.append(Charge(own[0].owner, own[0].line, gpu_hours, card_hours, adjusts=month))
    return changes


def _require_one_currency(closed: Prices, prices: Prices | None, month: date) -> None:
    if prices and not prices.has_currency_of(closed):
        raise GputraceError(
            f"{month:%Y-%m} has changed since it was closed in the currency {closed.currency!r}, and {prices.file} is "
            f"in {prices.currency!r}. One statement cannot add them up. Bill this month in the same currency."
        )


def has_names(ledger: Ledger, removals: Removals) -> bool:
    return any(_without_names(stored, removals) != stored for stored in _stored_months(ledger).values())


def erase_names(ledger: Ledger, removals: Removals) -> None:
    """The closed months get the same aliases as the lake, so that no adjustment comes of it."""
    for path, stored in _stored_months(ledger).items():
        if (erased := _without_names(stored, removals)) != stored:
            write_text(path, json.dumps(erased))


def _stored_months(ledger: Ledger) -> dict[Path, Any]:
    return {path: read_json(path) for path in map(ledger.month_file, ledger.closed_months())}


def _without_names(value: Any, removals: Removals, key: str = "") -> Any:
    if isinstance(value, dict):
        return {name: _without_names(item, removals, name) for name, item in value.items()}
    if isinstance(value, list):
        return [_without_names(item, removals, key) for item in value]
    if isinstance(value, str) and key in ("user_id", "account", "qos"):
        return removals.whole(value)
    if isinstance(value, str) and key in ("job_id", "first_rejects"):
        return removals.within(value)
    return value
