"""A statement as sentences and tables of text, for a terminal or a page."""

from collections.abc import Callable
from dataclasses import asdict
from decimal import Decimal
from operator import attrgetter

from gputrace.findings.charts import Row
from gputrace.findings.wording import duration, percent
from gputrace.progress import count_text
from gputrace.reports.cluster import zone_label
from gputrace.reports.document import NOT_MEASURED, NOT_STATED, Cell, Document, Table, TableRow, number, table_of, text
from gputrace.reports.statement.amounts import Amount, amounts_of, decimals_needed, known_cost
from gputrace.reports.statement.cautions import cautions, coverage
from gputrace.reports.statement.charges import Charge
from gputrace.reports.statement.lines import Line, Statement

HEADINGS = {
    "account": "Account",
    "user_id": "User",
    "virtual_cluster": "Partition",
    "qos": "QOS",
    "gpu_model": "GPU model",
}
_charges, _adjustments, _previous = map(attrgetter, ("charges", "adjustments", "previous"))
HOW_TO_PRICE = (
    "There are no prices. To see costs, give --prices a CSV file with the columns gpu_model and price_per_gpu_hour, or "
    "name one in site.yml."
)


def document(statement: Statement) -> Document:
    figures = statement.figures
    heading = _title(statement), _subtitle(statement), _amount_due(statement)
    return Document(*heading, cautions(figures), _tables(statement), figures.built_at)


def _title(statement: Statement) -> str:
    figures, month = statement.figures, statement.figures.use.period.month
    subject = f"{statement.subject} on {figures.cluster}" if statement.subject else figures.cluster
    return f"GPU statement for {subject}, {month:%B %Y}" if month else f"GPU statement for {subject}"


def _subtitle(statement: Statement) -> str:
    figures, period = statement.figures, statement.figures.use.period
    closed = f" Closed on {figures.closed_at:%Y-%m-%d}." if figures.closed_at else ""
    return f"From {period}, in {zone_label(figures.source, period.zone)}.{closed}"


def _amount_due(statement: Statement) -> str:
    """Empty without prices."""
    if not (prices := statement.figures.prices):
        return ""
    own, adjustments = (_amounts(statement, part) for part in (_charges, _adjustments))
    total = f"Total: {known_cost(own + adjustments):,.2f} {prices.currency}".rstrip()
    if adjustments:
        total += f" ({known_cost(own):,.2f} for this month and {known_cost(adjustments):,.2f} in adjustments)"
    if any(amount.cost is None for amount in own + adjustments):
        total += ", without the time that has no cost below"
    return total


def _tables(statement: Statement) -> list[Table]:
    rows = [_row(statement, line) for line in statement.lines]
    total = statement.numbers(statement.total) | {"name": "Total", "is_total": True}
    found = [_priced(statement, "Charges", _charges, _price_notes(statement))]
    if _amounts(statement, _adjustments):
        note = "These hours were loaded or corrected after their month was closed. They have that month's prices."
        found.append(_priced(statement, "Adjustments to closed months", _adjustments, [note]))
    found.append(_use(statement, [row for row in rows if row["is_used"]], total))
    if statement.has_previous:
        found.append(_against_previous(statement, rows, total))
    if total["gpu_jobs_started"]:
        found.append(_waits(statement, [row for row in rows if row["gpu_jobs_started"]], total))
    if statement.idle_jobs:
        found.append(_idle_jobs(statement, total))
    return found


def _priced(statement: Statement, title: str, part: Callable[[Line], list[Charge]], notes: list[str]) -> Table:
    """Each line's sums, above a row for each of its models and prices."""
    everything, is_priced = _amounts(statement, part), statement.figures.prices is not None

    def hours_of(amount: Amount) -> Decimal | None:
        return amount.hours if is_priced else amount.gpu_hours

    hour_format = f",.{decimals_needed(list(map(hours_of, everything)))}f"
    price_format = f",.{decimals_needed([amount.price for amount in everything])}f"

    def item(amount: Amount) -> list[str]:
        values = [(hours_of(amount), hour_format), (amount.price, price_format), (amount.cost, ",.2f")]
        return [NOT_MEASURED if value is None else format(value, form) for value, form in values]

    def sums(amounts: list[Amount]) -> list[str]:
        hours = sum((hours_of(amount) or 0 for amount in amounts), Decimal(0))
        return [format(hours, hour_format), "", _sum_of_costs(amounts)]

    rows, is_by_model = [], statement.columns == ["gpu_model"]
    for line in statement.lines:
        amounts = amounts_of(part(line))
        if amounts and not is_by_model:
            rows.append(TableRow([_name(line), *sums(amounts)], "heading"))
        for amount in amounts:
            cells = [amount.gpu_model or "unknown model", *item(amount)]
            rows.append(TableRow(cells, "plain" if is_by_model else "item", _explained(statement, amount)))
    rows.append(TableRow(["Total", *sums(everything)], "total"))
    first = " / ".join(HEADINGS[column] for column in dict.fromkeys([*statement.columns, "gpu_model"]))
    return Table(
        title, [first, "Hours billed" if is_priced else "GPU-hours", "Price", _money(statement, "Cost")], rows, notes
    )


def _explained(statement: Statement, amount: Amount) -> str:
    parts = [f"{amount.adjusts:%B %Y}"] if amount.adjusts else []
    if amount.line:
        parts.append(f"price for {amount.line.describe(statement.figures.use.period.zone)}")
    if amount.hours is None:
        parts.append(f"{amount.gpu_hours:,.2f} GPU-hours held, on an unknown share of a card")
    elif amount.line and amount.line.names_profile:
        parts.append("billed by the slice")
    elif not amount.gpu_hours and not amount.adjusts:
        parts.append("shares of a card, which count as no GPU")
    elif amount.line and amount.hours != amount.gpu_hours:
        parts.append(f"{amount.gpu_hours:,.2f} GPU-hours held, billed as parts of a card")
    return "; ".join(parts)


def _price_notes(statement: Statement) -> list[str]:
    if not statement.figures.prices:
        return [HOW_TO_PRICE]
    return [
        "Hours are rounded to four decimals. Each cost is its hours times its price, rounded to two, and the sums add "
        "those up. Time is billed while it is held, idle or not. A part of a card is billed as that part, unless its "
        "price is for the slice."
    ]


def _use(statement: Statement, rows: list[Row], total: Row) -> Table:
    cells = {_heading(statement): text("name"), **_hours(total)}
    notes = ["Held is the GPU-hours given to jobs."]
    if total["observed_gpu_hours"] is not None:
        notes[0] += " Observed is the part of that with a reading of utilisation, and idle the part that read 0%."
        if statement.figures.prices:
            cells[_money(statement, "Cost of idle")] = number("idle_cost", 2)
    if any(charge.observed_gpu_hours and not charge.gpu_hours for charge in statement.total.charges):
        notes.append("A shard counts as no GPU, and has its whole card's readings. So observed can exceed held.")
    if total["shared_idle_gpu_hours"] is not None:
        notes.append(
            "Shared idle is time in which several jobs held a card or a node and all its GPUs read 0%. It is not part "
            "of observed, and it counts when the jobs that idled most are ranked."
        )
    elif total["observed_gpu_hours"] is None:
        notes.append(f"No reading is loaded for these jobs, so idle time is {NOT_MEASURED}. --prometheus loads them.")
    return table_of("Use, in GPU-hours", cells, [*rows, total], notes)


def _against_previous(statement: Statement, rows: list[Row], total: Row) -> Table:
    previous = statement.figures.previous
    assert previous and previous.period.month
    month = f"{previous.period.month:%B}"
    cells = {
        _heading(statement): text("name"),
        "Held": number("gpu_hours"),
        f"Held in {month}": number("previous_gpu_hours"),
    }
    if statement.figures.prices:
        cells |= {_money(statement, "Cost"): text("shown_cost"), f"Cost in {month}": text("shown_previous_cost")}
    for key, part in (("shown_cost", _charges), ("shown_previous_cost", _previous)):
        total = total | {key: _sum_of_costs(_amounts(statement, part))}
    notes = [f"{month} is only partly loaded. {coverage(previous)}"] if previous.is_partial else []
    return table_of(f"Against {month}", cells, [*rows, total], notes)


def _waits(statement: Statement, rows: list[Row], total: Row) -> Table:
    cells = {_heading(statement): text("name"), "GPU jobs started": number("gpu_jobs_started", 0)}
    cells["Half waited at most"] = lambda row: duration(row["median_wait_s"])
    cells["Nine in ten at most"] = lambda row: duration(row["p90_wait_s"])
    notes = ["A wait runs until the job's first start. Where the log shows holds and dependencies, they are left out."]
    if waiting := sum(doubts.waiting for doubts in statement.figures.doubts):
        notes.append(f"The table leaves out {count_text(waiting, 'job')} still in the queue.")
    return table_of("Waits", cells, [*rows, total], notes)


def _idle_jobs(statement: Statement, total: Row) -> Table:
    cells, rows = {"Job": text("job_id"), **_hours(total)}, []
    for job in statement.idle_jobs:
        owner = ", ".join(filter(None, [job.user_id, None if statement.subject else job.account]))
        rows.append(TableRow([cell(asdict(job)) for cell in cells.values()], note=owner))
    return Table("The jobs that idled most", list(cells), rows)


def _hours(total: Row) -> dict[str, Cell]:
    cells = {"Held": number("gpu_hours"), "Observed": number("observed_gpu_hours"), "Idle": number("idle_gpu_hours")}
    cells["Idle share"] = _idle_share
    if total["shared_idle_gpu_hours"] is not None:
        cells["Shared idle"] = number("shared_idle_gpu_hours")
    return cells


def _idle_share(row: Row) -> str:
    return (
        percent(100 * row["idle_gpu_hours"] / row["observed_gpu_hours"]) if row["observed_gpu_hours"] else NOT_MEASURED
    )


def _row(statement: Statement, line: Line) -> Row:
    costs = {"shown_cost": line.charges, "shown_previous_cost": line.previous}
    row = statement.numbers(line) | {key: _sum_of_costs(amounts_of(own)) for key, own in costs.items()}
    return row | {"name": _name(line), "is_used": bool(line.charges)}


def _sum_of_costs(amounts: list[Amount]) -> str:
    unknown = [amount for amount in amounts if amount.cost is None]
    if not unknown:
        return f"{known_cost(amounts):,.2f}"
    return NOT_MEASURED if unknown == amounts else f"{known_cost(amounts):,.2f} + {NOT_MEASURED}"


def _amounts(statement: Statement, part: Callable[[Line], list[Charge]]) -> list[Amount]:
    return [amount for line in statement.lines for amount in amounts_of(part(line))]


def _name(line: Line) -> str:
    return " / ".join(name or NOT_STATED for name in line.names)


def _heading(statement: Statement) -> str:
    return " / ".join(HEADINGS[column] for column in statement.columns)


def _money(statement: Statement, heading: str) -> str:
    prices = statement.figures.prices
    return f"{heading} ({prices.currency})" if prices and prices.currency else heading
