"""Runs a suite on one table with Great Expectations."""

import json
import threading
import warnings
from functools import cache
from typing import Any

import duckdb

from gputrace.checks.dialect import URL, BorrowedConnection
from gputrace.checks.library import BatchExpectation, get_expectation_impl, gx
from gputrace.checks.results import CheckResult
from gputrace.checks.suites import Suite

VIEW = "checked"
EXPRESSION = "expression_"
_OWN_KEYS = ("expect", "name", "severity", "expression")
_one_at_a_time = threading.Lock()  # GX keeps global state, and a Dask worker may run several tasks at once


class ExpectTableSchemaToMatch(BatchExpectation):
    """Expect exactly these columns, with these DuckDB types."""

    columns: dict[str, str]
    metric_dependencies = ("table.column_types",)
    success_keys = ("columns",)

    def _validate(
        self, metrics: dict[str, Any], runtime_configuration: Any = None, execution_engine: Any = None
    ) -> Any:
        found = {c["name"]: c["type"].name.lower() for c in metrics["table.column_types"]}
        differences = [
            f"{name} is {found.get(name, 'missing')}, not {self.columns.get(name, 'absent')}"
            for name in {**self.columns, **found}
            if found.get(name) != self.columns.get(name) and not name.startswith(EXPRESSION)
        ]
        return {"success": not differences, "result": {"observed_value": "; ".join(differences) or "as declared"}}


def run_suite(connection: duckdb.DuckDBPyConnection, query: str, suite: Suite, **place: str) -> list[CheckResult]:
    """Check the rows of `query`. `place` is the results' stage, source, table_name and source_partition."""
    results: dict[int, CheckResult] = {}

    def record(number: int, status: str, expected: str, observed: str, details: str | None = None) -> None:
        name = _check_name(suite[number])
        results[number] = CheckResult(
            check_name=name,
            status=status,
            expected=expected,
            observed=observed,
            engine="great_expectations",
            details=details,
            **place,
        )

    with _one_at_a_time, warnings.catch_warnings(action="ignore"):
        BorrowedConnection.lent = connection
        expectations, extra_columns = {}, ""
        for number, entry in enumerate(suite):
            try:
                expectations[number] = _expectation(connection, entry, number, place["source"])
                if "expression" in entry:
                    connection.execute(f"describe select {entry['expression']} from ({query})")
                    extra_columns += f", ({entry['expression']}) as {EXPRESSION}{number}"
            except Exception as error:  # a mistake in the suite: GX and DuckDB raise many kinds
                expectations.pop(number, None)
                record(number, "error", "a valid expectation", " ".join(str(error).split())[:300])
        connection.execute(f"create or replace temp view {VIEW} as select *{extra_columns} from ({query})")
        for number, outcome in _validate(expectations).items():
            kwargs = {k: v for k, v in expectations[number].configuration.kwargs.items() if k != "batch_id"}
            seen = outcome.to_json_dict()["result"]
            details = json.dumps(
                {"type": outcome.expectation_config.type, "kwargs": kwargs, "result": seen}, default=str
            )
            if crash := _crash(outcome.exception_info):
                record(number, "error", _expected(suite[number], kwargs), crash)
            else:
                status = "pass" if outcome.success else _severity(suite[number])
                record(number, status, _expected(suite[number], kwargs), _observed(outcome.success, seen), details)
        connection.execute(f"drop view {VIEW}")
    return [results[number] for number in sorted(results)]


@cache
def _batch_definition() -> Any:
    context = gx.get_context(mode="ephemeral")
    context.variables.progress_bars = {"globally": False}
    asset = context.data_sources.add_sql("duckdb", connection_string=URL).add_table_asset(VIEW, table_name=VIEW)
    return asset.add_batch_definition_whole_table(VIEW)


def _validate(expectations: dict[int, Any]) -> dict[int, Any]:
    def run(chosen: list[Any], result_format: str) -> dict[int, Any]:
        if not chosen:
            return {}
        definition = _batch_definition()
        # The engine remembers columns and metrics by the view's name, which every table shares.
        definition.data_asset.datasource._execution_engine = None
        outcome = definition.get_batch().validate(gx.ExpectationSuite(VIEW, chosen), result_format=result_format)
        return {result.expectation_config.meta["number"]: result for result in outcome.results}

    # Fetching examples costs a scan for each expectation, so only those that did not pass are asked for them.
    outcomes = run(list(expectations.values()), "BOOLEAN_ONLY")
    return outcomes | run([expectations[n].copy() for n, outcome in outcomes.items() if not outcome.success], "BASIC")


def _expectation(connection: duckdb.DuckDBPyConnection, entry: dict[str, Any], number: int, source: str) -> Any:
    kwargs = {key: value for key, value in entry.items() if key not in _OWN_KEYS}
    for key, value in kwargs.items():
        if isinstance(value, dict) and "sql" in value:
            kwargs[key] = connection.execute(value["sql"].replace("{source}", source)).fetchall()[0][0]
    if "expression" in entry:
        kwargs["column"] = f"{EXPRESSION}{number}"
    return get_expectation_impl(f"expect_{entry['expect']}")(**kwargs, meta={"number": number})


def _check_name(entry: dict[str, Any]) -> str:
    return entry.get("name") or f"expect_{entry['expect']}" + (f"({entry['column']})" if "column" in entry else "")


def _severity(entry: dict[str, Any]) -> str:
    """A broken schema or row count fails the build; a surprising value is a warning."""
    return entry.get("severity", "fail" if entry["expect"].startswith("table_") else "warn")


def _expected(entry: dict[str, Any], kwargs: dict[str, Any]) -> str:
    if "columns" in kwargs:
        return f"the {len(kwargs['columns'])} declared columns and types"
    subject = entry.get("expression") or entry.get("column") or "row count"
    low, high = kwargs.get("min_value"), kwargs.get("max_value")
    if "value" in kwargs:
        rule = f"= {kwargs['value']}"
    elif "value_set" in kwargs:
        rule = f"in ({', '.join(map(str, kwargs['value_set']))})"
    elif low is not None and high is not None:
        rule = f"= {low}" if low == high else f"from {low} to {high}"
    elif low is not None or high is not None:
        rule = f">= {low}" if high is None else f"<= {high}"
    else:
        rule = entry["expect"].rpartition("_to_")[2].replace("_", " ")
    return f"{subject} {rule}" + (f" in {kwargs['mostly']:.0%} of rows" if kwargs.get("mostly", 1) < 1 else "")


def _observed(success: bool, seen: dict[str, Any]) -> str:
    if success:
        return "as expected"
    if "unexpected_count" not in seen:
        return str(seen.get("observed_value"))
    examples = ", ".join(list(dict.fromkeys(str(value)[:40] for value in seen.get("partial_unexpected_list", [])))[:5])
    return f"{seen['unexpected_count']:,} of {seen['element_count']:,} rows differ, such as {examples}"


def _crash(info: dict[str, Any] | None) -> str | None:
    """GX reports an expectation that crashed as one that failed; only this tells them apart."""
    for part in [info or {}] if "raised_exception" in (info or {}) else (info or {}).values():
        if part["raised_exception"]:
            return " ".join(str(part["exception_message"]).split())[:300]
    return None
