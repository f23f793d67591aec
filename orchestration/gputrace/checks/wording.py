"""What a check expected and what it saw, in words."""

import re
from collections.abc import Iterable
from typing import Any

import duckdb

from gputrace.progress import count_text

# Columns that say which row is meant, the most telling first.
KEY_COLUMNS = (
    *("job_id", "id_job", "jobid", "pod_id", "log_job_id", "figure", "cluster", "machine_id", "server_id", "node"),
    *("span_number", "trace_hour", "trace_minute", "day", "date", "hour", "minute", "line", "job_key", "file_number"),
)
# Never shown, because run logs outlive a removed source.
PERSONAL_COLUMNS = ("user", "user_id", "id_user", "account", "parent_account", "qos", "name", "kill_requid")
SHOWN_KEYS, SHOWN_ROWS = 3, 2
FETCHED_ROWS = 10_000  # with fewer at fault, a slow query need not run again to count them


def without_canceller(text: str) -> str:
    """Slurm's state `CANCELLED by 1000` names a user."""
    return re.sub(r"(?i)\b(cancelled)\s+by\s+[\w.@-]+", r"\1", text)


def key_columns(columns: Iterable[str]) -> list[str]:
    """A table with none of the usual keys is taken to be keyed by its first column."""
    columns = list(columns)
    first = [name for name in columns if name not in PERSONAL_COLUMNS][:1] or columns[:1]
    return [name for name in KEY_COLUMNS if name in columns][:SHOWN_KEYS] or first


def examples(rows: Iterable[dict[str, Any]]) -> str:
    """Such as "job_id 7, line 9; job_id 8, line 12"."""
    shown = ({name: value for name, value in row.items() if name not in PERSONAL_COLUMNS} for row in rows)
    texts = (", ".join(f"{name} {_value(value)}" for name, value in row.items()) for row in shown)
    return "; ".join(list(dict.fromkeys(texts))[:SHOWN_ROWS])


def observed(entry: dict[str, Any], rule: str, seen: dict[str, Any]) -> str:
    """`seen` is GX's result for an expectation that did not hold."""
    if "unexpected_count" not in seen:
        return without_canceller(str(seen.get("observed_value")))
    # The number that an expression gives means little by itself, so it is left out.
    rows = [
        {
            "value" if name.startswith("expression_") else name: value
            for name, value in row.items()
            if isinstance(value, str) or not name.startswith("expression_")
        }
        for row in seen.get("partial_unexpected_index_list") or []
    ]
    problem = entry.get("problem") or "break that rule"
    such_as = f", such as {examples(rows)}" if rows else ""
    found = f"{seen['unexpected_count']:,} of {seen['element_count']:,} rows {problem}{such_as}."
    return found if "problem" in entry else f"{rule} But {found}"


def rows_at_fault(connection: duckdb.DuckDBPyConnection, sql: str, problem: str | None) -> str | None:
    """How many rows a query lists, and some of them. None if it lists none."""
    rows = connection.execute(f"select * from (\n{sql}\n) limit {FETCHED_ROWS}").fetchall()
    names, count = [column[0] for column in connection.description], len(rows)
    if count == FETCHED_ROWS:
        (count,) = connection.execute(f"select count(*) from (\n{sql}\n)").fetchall()[0]
    # A query that selects whole rows is shown by their keys.
    shown = key_columns(names) if len(names) > 8 else names
    some = examples({name: row[names.index(name)] for name in shown} for row in rows[:SHOWN_ROWS])
    if not count:
        return None
    fault = f"{count:,} rows {problem}" if problem else f"The check finds {count_text(count, 'row')} at fault"
    return f"{fault}, such as {some}." if some else f"{fault}."


def expected(entry: dict[str, Any], kwargs: dict[str, Any]) -> str:
    """The rule, as a sentence."""
    if "columns" in kwargs:
        return f"The table should have its {len(kwargs['columns'])} declared columns and types."
    mostly = kwargs.get("mostly", 1)
    if problem := entry.get("problem"):
        return f"{'No rows' if mostly == 1 else f'At most {1 - mostly:.0%} of rows'} should {_infinitive(problem)}."
    subject = entry.get("expression") or entry.get("column")
    where = "" if not subject else " in every row" if mostly == 1 else f" in at least {mostly:.0%} of rows"
    return f"{f'`{subject}`' if subject else 'The number of rows'} should {_rule(entry, kwargs)}{where}."


def _rule(entry: dict[str, Any], kwargs: dict[str, Any]) -> str:
    low, high = (None if kwargs.get(key) is None else _value(kwargs[key]) for key in ("min_value", "max_value"))
    if "value" in kwargs:
        return f"be {kwargs['value']}"
    if "value_set" in kwargs:
        return f"be {'none' if '_not_' in entry['expect'] else 'one'} of {', '.join(map(str, kwargs['value_set']))}"
    if low is not None and high is not None:
        return f"be {low}" if low == high else f"be from {low} to {high}"
    if low is not None or high is not None:
        return f"be at least {low}" if high is None else f"be at most {high}"
    return entry["expect"].rpartition("_to_")[2].replace("_", " ").replace("not be null", "have a value")


def _infinitive(problem: str) -> str:
    """Without the consequence or the advice that may follow the fault."""
    fault = re.split(r", so |, which |, and |; | \(", problem)[0]
    return f"be {fault.removeprefix('are ')}" if fault.startswith("are ") else fault


def _value(value: Any) -> str:
    return (
        "NULL" if value is None else f"{value:.10g}" if isinstance(value, float) else without_canceller(str(value))[:40]
    )
