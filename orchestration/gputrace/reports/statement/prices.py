"""A site's price file, and the rules that choose one of its lines. docs/billing.md has the rules in words."""

import re
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Any

from gputrace.errors import GputraceError
from gputrace.files import origin
from gputrace.ingest.schema import Column
from gputrace.ingest.text.dates import STATED_OFFSET, AmbiguousDate, parse_time, shows_day_first
from gputrace.ingest.text.table import Block, TextTable
from gputrace.zones import local_text, to_utc

ANYTHING, UNKNOWN = "*", "unknown"
MAX_BYTES, MAX_PRICE = 200_000, 1e9
PRICE_NAMES = ("price", "price_per_hour", "cost_per_gpu_hour", "usd_per_gpu_hour", "usd_per_hour", "rate")
COLUMNS = (
    Column("gpu_model", "varchar", aliases=("model",)),
    Column("price_per_gpu_hour", "double", required=True, aliases=PRICE_NAMES),
    *(Column(name, "varchar", optional=True) for name in ("partition", "qos", "valid_from", "currency")),
)
DECIMAL_COMMA = "If a price has a decimal comma, write it with a point, as 1.80."


@dataclass(frozen=True)
class PriceLine:
    """A field that is None matches anything."""

    price: float
    gpu_model: str | None = None
    partition: str | None = None
    qos: str | None = None
    valid_from: datetime | None = None  # in UTC
    line: int = field(default=0, compare=False)

    @property
    def names_profile(self) -> bool:
        return bool(re.search(r"\b\dg \d+gb\b", " ".join(words_of(self.gpu_model))))

    @property
    def rank(self) -> tuple[bool, int, int, datetime]:
        filled = sum(value is not None for value in (self.gpu_model, self.partition, self.qos))
        return self.names_profile, filled, len(" ".join(words_of(self.gpu_model))), self.valid_from or datetime.min

    @property
    def conditions(self) -> tuple[object, ...]:
        places = ((value or "").casefold() for value in (self.partition, self.qos))
        return frozenset(words_of(self.gpu_model)), *places, self.valid_from

    def matches(self, gpu_model: str | None, partition: str | None, qos: str | None) -> bool:
        pairs = ((self.partition, partition), (self.qos, qos))
        if any(wanted and wanted.casefold() != (found or "").casefold() for wanted, found in pairs):
            return False
        return set(words_of(self.gpu_model)) <= set(words_of(gpu_model or UNKNOWN))

    def describe(self, zone: str) -> str:
        """Such as "A100, partition gpu, from 2026-03-15"."""
        parts = [self.gpu_model or "any model"]
        if self.partition:
            parts.append(f"partition {self.partition}")
        if self.qos:
            parts.append(f"QOS {self.qos}")
        if self.valid_from:
            parts.append(f"from {local_text(self.valid_from, zone).removesuffix(' 00:00')}")
        return ", ".join(parts)


@dataclass(frozen=True)
class Prices:
    lines: tuple[PriceLine, ...]
    currency: str = ""
    file: str = field(default="", compare=False)

    @property
    def changes(self) -> set[datetime]:
        return {line.valid_from for line in self.lines if line.valid_from}

    @property
    def names_models(self) -> bool:
        return any(words_of(line.gpu_model) not in ([], [UNKNOWN]) for line in self.lines)

    def has_currency_of(self, other: "Prices") -> bool:
        return self.currency.casefold() == other.currency.casefold()

    def line_for(self, gpu_model: str | None, partition: str | None, qos: str | None, at: datetime) -> PriceLine | None:
        found = [own for own in self.lines if own.matches(gpu_model, partition, qos) and (own.valid_from or at) <= at]
        # Time of an unknown model may be of a dearer one, so the line for any model would be a guess.
        is_guess = gpu_model is None and self.names_models and not any(line.gpu_model for line in found)
        if is_guess or not found:
            return None
        best = max(found, key=lambda line: line.rank)
        for other in found:
            if other.rank == best.rank and other.price != best.price:
                raise GputraceError(
                    f"{self.file}, lines {best.line} and {other.line}: both fit {gpu_model or UNKNOWN} in the "
                    f"partition {partition} with the QOS {qos}, and neither wins. Add a line that names more of those."
                )
        return best


def words_of(name: str | None) -> list[str]:
    return re.findall(r"[^\W_]+", (name or "").casefold())


def read_prices(path: Path, zone: str) -> Prices:
    """People are billed by it, so one bad line refuses the whole file."""
    if not path.is_file():
        raise GputraceError(f"{path} is no file. Prices are a CSV file with gpu_model and price_per_gpu_hour.")
    if path.stat().st_size > MAX_BYTES:
        raise GputraceError(f"{path} is larger than the limit of {MAX_BYTES:,} bytes for a price file.")
    rows = [{name: None if value == ANYTHING else value for name, value in row.items()} for row in _rows(path)]
    if not rows:
        raise GputraceError(f"{path.name} has no price. Add a line such as a100,1.5.")
    proofs = {shows_day_first(row["valid_from"] or "") for row in rows} - {None}
    day_first = proofs.pop() if len(proofs) == 1 else None
    lines: dict[tuple[object, ...], PriceLine] = {}
    for row in rows:
        try:
            line = _line(row, zone, day_first)
        except ValueError as error:
            raise GputraceError(f"{path.name}, line {row['line']}: {error}") from None
        if lines.setdefault(line.conditions, line).price != line.price:
            raise GputraceError(f"{path.name}, line {line.line}: {line.describe(zone)} already has another price.")
    named = sorted({row["currency"] for row in rows if row["currency"]})
    if len({name.casefold() for name in named}) > 1:
        raise GputraceError(f"{path.name} names the currencies {named[0]!r} and {named[-1]!r}. Use only one.")
    return Prices(tuple(lines.values()), named[0] if named else "", path.name)


class _PriceTable(TextTable):
    """Refuses a value under no heading, which other tables pass over."""

    def parse_if_clean(self, block: Block) -> None:
        return None

    def shape_problem(self, fields: list[str]) -> str | None:
        if any(value.strip() and not name for name, value in zip(self.header.names, fields, strict=False)):
            return "the row has a value in a column with no name"
        return super().shape_problem(fields)


def _rows(path: Path) -> list[dict[str, Any]]:
    found = []
    with origin.file_member(path, path.name).open() as stream:
        table = _PriceTable(stream, path.name, COLUMNS)
        header = table.header
        if others := [name for place, name in enumerate(header.names) if name and place not in header.places.values()]:
            raise GputraceError(
                f"{path.name}, line {header.lines}: the column {others[0]!r} would be ignored. Remove it. A price file "
                f"has only {', '.join(column.name for column in COLUMNS)}."
            )
        for rows in table.read(lambda rows: rows):
            for reject in rows.rejects:
                cure = DECIMAL_COMMA if reject.reason.startswith("the row has") else "Write a plain number."
                raise GputraceError(f"{path.name}, line {reject.line}: {reject.reason}. {cure}")
            if rows.bad_bytes:
                raise GputraceError(rows.bad_bytes)
            found += rows.table.to_pylist()
    return found


def _line(row: dict[str, Any], zone: str, day_first: bool | None) -> PriceLine:
    if not 0 <= row["price_per_gpu_hour"] < MAX_PRICE:
        raise ValueError(f"a price must be 0 or more, and below {MAX_PRICE:,.0f}.")
    if re.search(r"\d", row["currency"] or ""):
        raise ValueError(f"{row['currency']!r} is no currency. {DECIMAL_COMMA}")
    if row["gpu_model"] and not words_of(row["gpu_model"]):
        raise ValueError(f"the model {row['gpu_model']!r} has no letter or digit. {ANYTHING} stands for any model.")
    start = _start(row["valid_from"], zone, day_first) if row["valid_from"] else None
    return PriceLine(row["price_per_gpu_hour"], row["gpu_model"], row["partition"], row["qos"], start, row["line"])


def _start(text: str, zone: str, day_first: bool | None) -> datetime:
    try:
        time = parse_time(text, day_first)
    except AmbiguousDate:
        raise ValueError(f"valid_from {text!r} may have the day or the month first. Write it as YYYY-MM-DD.") from None
    except ValueError as error:
        raise ValueError(f"valid_from {text!r} {error}.") from None
    return time if re.search(STATED_OFFSET, text, re.IGNORECASE) else to_utc(time, zone)
