"""A statement as sentences and tables of text, for a terminal or a page, and as rows for CSV."""

from collections.abc import Callable
from typing import Any, NamedTuple

from gputrace.findings.charts import Row
from gputrace.findings.wording import duration
from gputrace.progress import count_text
from gputrace.reports.statement.figures import Month, Statement

NOT_MEASURED = "n/a"
NAMED_RUNAWAYS = 20
HEADINGS = {"account": "Account", "user_id": "User", "virtual_cluster": "Partition", "gpu_model": "GPU model"}
Cell = Callable[[Row], str]


class Table(NamedTuple):
    title: str
    notes: list[str]
    headings: list[str]
    rows: list[list[str]]
    text_columns: int = 1  # the others hold numbers
    has_total: bool = True


def title_of(statement: Statement) -> str:
    return f"GPU statement for {statement.cluster}, {statement.month.first_day:%B %Y}"


def cautions(statement: Statement) -> list[str]:
    """What the reader must know before any number."""
    found = ["SYNTHETIC data. These numbers describe no real cluster."] * statement.is_synthetic
    if statement.month.is_partial:
        found.append(f"This month is only partly loaded, so its totals may be too low. {_coverage(statement.month)}")
    if statement.running_jobs:
        jobs = count_text(statement.running_jobs, "GPU job")
        found.append(f"{jobs} had not ended when the data was loaded. Only the time until then is counted.")
    if runaways := statement.runaways:
        named = [f"job {job['job_id']} (started {job['started_at']:%Y-%m-%d})" for job in runaways[:NAMED_RUNAWAYS]]
        found.append(
            f"Slurm missed the end of {count_text(len(runaways), 'runaway job')}: {_some(named, len(runaways))}. "
            "A runaway counts only up to its time limit. `sacctmgr show runawayjobs` lists and fixes them."
        )
    if count := statement.rejects["count"]:
        rows = [f"{row['file']}, line {row['line']} ({row['reason']})" for row in statement.rejects["first"]]
        found.append(
            f"{count_text(count, 'row')} of the logs could not be read, so hours may be missing here: "
            f"{_some(rows, count)}. The table audit.rejects lists them."
        )
    return found


def _some(named: list[str], count: int) -> str:
    if count > len(named):
        return f"{'; '.join(named)}; and {count - len(named):,} more"
    return "; ".join(named)


def tables(statement: Statement) -> list[Table]:
    name, before = statement.column, statement.previous
    lines = [*statement.lines, statement.total | {name: "Total"}]
    unit = f" ({statement.prices.currency})" if statement.prices and statement.prices.currency else ""
    earlier = f"{before.first_day:%B}" + " (partial)" * (
        before.is_partial and statement.total["previous_gpu_hours"] is not None
    )

    def money(heading: str, key: str) -> dict[str, Cell]:
        return {f"{heading}{unit}": _number(key, 2)} if statement.prices else {}

    hours = dict(_HOURS)
    if statement.total["shared_idle_gpu_hours"] is not None:
        hours["Shared idle"] = _number("shared_idle_gpu_hours")
    use = {HEADINGS[name]: _text(name), **hours, **money("Cost", "cost"), **money("Of which idle", "idle_cost")}
    use |= {f"Held in {earlier}": _number("previous_gpu_hours"), **money(f"Cost in {earlier}", "previous_cost")}
    waits = {HEADINGS[name]: _text(name), "GPU jobs started": _number("gpu_jobs_started", 0)}
    waits |= {"Half waited at most": _duration("median_wait_s"), "Nine in ten at most": _duration("p90_wait_s")}
    jobs = {"Job": _text("job_id"), "User": _text("user_id"), "Account": _text("account"), **hours}
    wait_notes = [
        "A wait runs until the job's first start. Where the log shows holds and dependencies, they are left out."
    ]
    if statement.waiting_jobs:
        wait_notes.append(f"The table leaves out {count_text(statement.waiting_jobs, 'job')} still in the queue.")
    found = [
        _table("Use", _use_notes(statement), use, lines),
        _table("Waits", wait_notes, waits, [line for line in lines if line["gpu_jobs_started"]]),
        _table("The jobs that idled most", [], jobs, statement.idle_jobs)._replace(text_columns=3, has_total=False),
    ]
    return [table for table in found if table.rows]


def csv_rows(statement: Statement) -> tuple[list[str], list[list[Any]]]:
    """Unrounded and with no total, so that a column can be summed."""
    keys = {"source": statement.source, "cluster": statement.cluster, "month": statement.month.first_day}
    labels = {"is_partial": statement.month.is_partial, "previous_is_partial": statement.previous.is_partial}
    labels |= {"is_synthetic": statement.is_synthetic}
    names = [*keys, statement.column, *statement.total, *labels]
    return names, [[(keys | line | labels)[name] for name in names] for line in statement.lines]


def _use_notes(statement: Statement) -> list[str]:
    notes = [
        "Held is the GPU-hours given to jobs. Observed is the part of that with a reading of utilisation. "
        "Idle is the part of observed in which the reading was 0%. Months are in UTC."
    ]
    if statement.total["shared_idle_gpu_hours"] is not None:
        notes.append(
            "Shared idle is time in which several jobs held a card or a node and all its GPUs read 0%. It is not part "
            "of observed, and it counts when the jobs that idled most are ranked."
        )
    elif statement.total["observed_gpu_hours"] is None:
        notes.append(f"No reading is loaded for this month, so idle time is {NOT_MEASURED}. --prometheus loads them.")
    if statement.total["previous_gpu_hours"] is None:
        notes.append(f"{statement.previous.first_day:%B} is not loaded.")
    elif statement.previous.is_partial:
        notes.append(f"{statement.previous.first_day:%B} is only partly loaded. {_coverage(statement.previous)}")
    if prices := statement.prices:
        listed = (f"{'any other' if m == '*' else m} {price:g}" for m, price in prices.by_model.items())
        notes.append(f"Cost is held time at these prices for one GPU-hour: {', '.join(listed)}.")
    return notes


def _coverage(month: Month) -> str:
    if not month.covered_hours:
        return "The home has only some long jobs that reach into it."
    hours = f"The first is {month.first_covered:%d %B %H:00} and the last {month.last_covered:%d %B %H:00} UTC."
    return f"The logs cover {month.covered_hours} of its {month.hours} hours. {hours}"


def _table(title: str, notes: list[str], cells: dict[str, Cell], rows: list[Row]) -> Table:
    return Table(title, notes, list(cells), [[cell(row) for cell in cells.values()] for row in rows])


def _text(key: str) -> Cell:
    return lambda row: row[key] or "(not stated)"


def _number(key: str, decimals: int = 1) -> Cell:
    return lambda row: NOT_MEASURED if row[key] is None else f"{row[key]:,.{decimals}f}"


def _idle_share(row: Row) -> str:
    return f"{row['idle_gpu_hours'] / row['observed_gpu_hours']:.0%}" if row["observed_gpu_hours"] else NOT_MEASURED


def _duration(key: str) -> Cell:
    return lambda row: duration(row[key])


_HOURS = {
    "Held GPU-hours": _number("gpu_hours"),
    "Observed": _number("observed_gpu_hours"),
    "Idle": _number("idle_gpu_hours"),
    "Idle share of observed": _idle_share,
}
