"""Runs a suite on one table with Great Expectations."""

import json
import os
import threading
import warnings
from functools import cache
from typing import Any

import duckdb
import great_expectations as gx
from great_expectations.expectations.expectation import BatchExpectation
from great_expectations.expectations.registry import get_expectation_impl

from gputrace.checks import wording
from gputrace.checks.dialect import URL, BorrowedConnection
from gputrace.checks.results import CheckResult
from gputrace.checks.suites import Suite, status_if_broken

os.environ["GX_ANALYTICS_ENABLED"] = "false"  # GX reads it whenever it makes a context

VIEW = "checked"
EXPRESSION = "expression_"
_OWN_KEYS = ("expect", "name", "severity", "expression", "problem", "rows", "defined_in")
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


def run_suite(
    connection: duckdb.DuckDBPyConnection,
    query: str,
    suite: Suite,
    shown_as: tuple[str, str] | None = None,
    **place: str,
) -> list[CheckResult]:
    """Check the rows of `query`. `place` is the results' stage, source, table_name and source_partition.

    `shown_as` is how a user finds the same rows in the published warehouse: any statements to run first, and a query.
    """
    results: dict[int, CheckResult] = {}
    setup, shown_query = shown_as or ("", query)

    def record(number: int, status: str, expected: str, observed: str, **more: str | None) -> None:
        outcome = {"status": status, "expected": expected, "observed": observed, "engine": "great_expectations"}
        more["defined_in"] = suite[number].get("defined_in")
        results[number] = CheckResult(check_name=_check_name(suite[number]), **outcome, **place, **more)  # type: ignore[arg-type]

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
        keys = wording.key_columns(row[0] for row in connection.execute(f"describe {VIEW}").fetchall())
        for number, outcome in _validate(expectations, keys).items():
            entry, seen = suite[number], outcome.to_json_dict()["result"]
            kwargs = {k: v for k, v in expectations[number].configuration.kwargs.items() if k != "batch_id"}
            expected = wording.expected(entry, kwargs)
            if crash := _crash(outcome.exception_info):
                record(number, "error", expected, crash)
                continue
            if listing := seen.pop("unexpected_index_query", None):
                column = f", ({entry['expression']}) as {EXPRESSION}{number}" if "expression" in entry else ""
                listing = f"{setup}with {VIEW} as (select *{column} from ({shown_query}))\n{listing}"
            details = {"type": outcome.expectation_config.type, "kwargs": kwargs, "result": seen}
            status = "pass" if outcome.success else status_if_broken(entry)
            observed = "as expected" if outcome.success else wording.observed(entry, expected, seen)
            if "rows" in entry and not outcome.success:
                rows = entry["rows"].replace("{source}", place["source"])
                observed, listing = (
                    wording.rows_at_fault(connection, rows, entry.get("problem")) or observed,
                    setup + rows,
                )
            record(number, status, expected, observed, details=json.dumps(details, default=str), query=listing)
        connection.execute(f"drop view {VIEW}")
    return [results[number] for number in sorted(results)]


@cache
def _batch_definition() -> Any:
    context = gx.get_context(mode="ephemeral")
    context.variables.progress_bars = {"globally": False}
    asset = context.data_sources.add_sql("duckdb", connection_string=URL).add_table_asset(VIEW, table_name=VIEW)
    return asset.add_batch_definition_whole_table(VIEW)


def _validate(expectations: dict[int, Any], keys: list[str]) -> dict[int, Any]:
    def run(chosen: list[Any], result_format: str | dict[str, Any]) -> dict[int, Any]:
        if not chosen:
            return {}
        definition = _batch_definition()
        # The engine remembers columns and metrics by the view's name, which every table shares.
        definition.data_asset.datasource._execution_engine = None
        outcome = definition.get_batch().validate(gx.ExpectationSuite(VIEW, chosen), result_format=result_format)
        return {result.expectation_config.meta["number"]: result for result in outcome.results}

    # Fetching examples costs a scan for each expectation, so only those that did not pass are asked for them.
    outcomes = run(list(expectations.values()), "BOOLEAN_ONLY")
    examples = {
        "result_format": "SUMMARY",
        "unexpected_index_column_names": keys,
        "return_unexpected_index_query": True,
    }
    return outcomes | run([expectations[n].copy() for n, outcome in outcomes.items() if not outcome.success], examples)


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


def _crash(info: dict[str, Any] | None) -> str | None:
    """GX reports an expectation that crashed as one that failed; only this tells them apart."""
    for part in [info or {}] if "raised_exception" in (info or {}) else (info or {}).values():
        if part["raised_exception"]:
            return " ".join(str(part["exception_message"]).split())[:300]
    return None
