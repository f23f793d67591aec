"""The price of a GPU-hour of each model, from the user's CSV file."""

import math
from dataclasses import dataclass, field
from pathlib import Path

from gputrace.errors import GputraceError
from gputrace.files import origin
from gputrace.ingest.schema import Column
from gputrace.ingest.text.table import table_rows

ANY_MODEL = "*"
PRICE_NAMES = ("price", "price_per_hour", "cost_per_gpu_hour", "usd_per_gpu_hour", "usd_per_hour", "rate")
COLUMNS = (
    Column("gpu_model", "varchar", aliases=("model",)),
    Column("price_per_gpu_hour", "double", required=True, aliases=PRICE_NAMES),
    Column("currency", "varchar", optional=True),
)


@dataclass(frozen=True)
class Prices:
    by_model: dict[str, float] = field(default_factory=dict)  # in lower case
    currency: str = ""

    def of(self, gpu_model: str | None) -> float | None:
        return self.by_model.get((gpu_model or ANY_MODEL).casefold(), self.by_model.get(ANY_MODEL))


def read_prices(path: Path) -> Prices:
    """People are billed by it, so one bad line refuses the whole file."""
    if not path.is_file():
        raise GputraceError(f"{path} is no file. --prices takes a CSV file with gpu_model and price_per_gpu_hour.")
    by_model: dict[str, float] = {}
    currencies = set()
    for rows in table_rows(origin.file_member(path, path.name), COLUMNS):
        for reject in rows.rejects:
            raise GputraceError(f"{path.name}, line {reject.line}: {reject.reason}.")
        if rows.bad_bytes:
            raise GputraceError(rows.bad_bytes)
        for row in rows.table.to_pylist():
            model, price = (row["gpu_model"] or ANY_MODEL).casefold(), row["price_per_gpu_hour"]
            if not 0 <= price < math.inf:
                raise GputraceError(f"{path.name}, line {row['line']}: a price must be 0 or more.")
            if by_model.setdefault(model, price) != price:
                raise GputraceError(f"{path.name}, line {row['line']}: {model} already has another price.")
            currencies.add(row.get("currency"))
    named = sorted(filter(None, currencies))
    if not by_model:
        raise GputraceError(f"{path.name} has no price. Add a line such as a100,1.5.")
    if len(named) > 1:
        raise GputraceError(f"{path.name} names the currencies {named[0]!r} and {named[1]!r}. Use only one.")
    return Prices(by_model, "".join(named))
