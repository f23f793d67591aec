"""The amounts that a page prints. Each is its printed hours times its printed price, so a reader can check it."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import date
from decimal import ROUND_HALF_UP, Decimal

from gputrace.reports.statement.charges import Charge, sum_if_all_known
from gputrace.reports.statement.prices import PriceLine

HOUR_DECIMALS = 4  # a third of a second


@dataclass(frozen=True)
class Amount:
    gpu_model: str | None
    line: PriceLine | None
    adjusts: date | None
    gpu_hours: Decimal
    hours: Decimal | None  # those that are billed. None where the share of a card is unknown

    @property
    def price(self) -> Decimal | None:
        return Decimal(repr(self.line.price)) if self.line else None

    @property
    def cost(self) -> Decimal | None:
        return None if self.hours is None or self.price is None else rounded(self.hours * self.price, 2)


def amounts_of(charges: list[Charge]) -> list[Amount]:
    """Return one for each model and price."""
    alike: dict[object, list[Charge]] = defaultdict(list)
    for charge in (charge for charge in charges if charge.is_held):
        alike[charge.owner.gpu_model, charge.line, charge.adjusts, charge.billed_hours is None].append(charge)
    amounts = []
    for own in alike.values():
        billed = sum_if_all_known(charge.billed_hours for charge in own)
        held = rounded(sum(charge.gpu_hours for charge in own), HOUR_DECIMALS)
        hours = None if billed is None else rounded(billed, HOUR_DECIMALS)
        if held or hours != 0:  # adjustments that move time between a line's own users cancel out
            amounts.append(Amount(own[0].owner.gpu_model, own[0].line, own[0].adjusts, held, hours))
    return sorted(amounts, key=lambda a: (a.adjusts or date.min, a.gpu_model or "", a.line.line if a.line else 0))


def known_cost(amounts: list[Amount]) -> Decimal:
    return sum((amount.cost for amount in amounts if amount.cost), Decimal(0))


def rounded(value: float | Decimal, decimals: int) -> Decimal:
    return Decimal(str(value)).quantize(Decimal(1).scaleb(-decimals), ROUND_HALF_UP) + 0  # adding 0 undoes a -0


def decimals_needed(values: list[Decimal | None]) -> int:
    """Return the fewest that show all these values exactly, and at least two."""
    return max([2, *(-int(value.normalize().as_tuple().exponent) for value in values if value)])
