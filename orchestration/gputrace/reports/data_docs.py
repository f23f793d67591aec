"""Great Expectations' own Data Docs, from the results that the builds stored."""

import html
import json
import logging
import warnings
from datetime import UTC
from pathlib import Path
from typing import Any

import duckdb

from gputrace.checks.gx import gx  # this import turns its analytics off and registers our expectation
from gputrace.findings.finding import grouped
from gputrace.home.alias import plain_path
from gputrace.warehouse.connection import records

logging.getLogger("great_expectations.data_context.types.base").setLevel(logging.WARNING)  # it names a temporary folder

# A check that ran on many days or shards is shown once, by its worst result.
RESULTS = """
    select source || '.' || stage as suite, table_name, source_partition, status, expected, checked_at, details
    from audit.check_results
    where details is not null
    qualify row_number() over (
        partition by source, stage, table_name, check_name order by status = 'pass', source_partition
    ) = 1
    order by suite, table_name, check_name
"""


def write_data_docs(connection: duckdb.DuckDBPyConnection, folder: Path, synthetic: bool) -> None:
    """One page for each source and stage, with a section for each table."""
    from great_expectations.core import ExpectationSuiteValidationResult, RunIdentifier
    from great_expectations.data_context.types import resource_identifiers as keys

    base = plain_path(folder.parent) / folder.name  # GX would take a `$` in the path for a variable
    with warnings.catch_warnings(action="ignore"):
        context = gx.get_context(mode="ephemeral")
        context.update_data_docs_site(
            "local_site",
            {
                "class_name": "SiteBuilder",
                "show_how_to_buttons": False,
                "store_backend": {"class_name": "TupleFilesystemStoreBackend", "base_directory": str(base)},
                "site_index_builder": {"class_name": "DefaultSiteIndexBuilder"},
            },
        )
        for suite, rows in grouped(records(connection, RESULTS), "suite").items():
            passed = sum(row["status"] == "pass" for row in rows)
            checked_at = max(row["checked_at"] for row in rows).replace(tzinfo=UTC)
            run = RunIdentifier("SYNTHETIC data" if synthetic else "gputrace", checked_at)
            asset = {"data_asset_name": ("SYNTHETIC " if synthetic else "") + suite}
            validation = ExpectationSuiteValidationResult(
                success=passed == len(rows),
                results=[_result(row) for row in rows],
                suite_name=suite,
                statistics={
                    "evaluated_expectations": len(rows),
                    "successful_expectations": passed,
                    "unsuccessful_expectations": len(rows) - passed,
                    "success_percent": 100 * passed / len(rows),
                },
                meta={
                    "great_expectations_version": gx.__version__,
                    "run_id": run,
                    "active_batch_definition": asset,
                    "batch_kwargs": asset,
                },
            )
            # The page links to its suite.
            context.suites.add(gx.ExpectationSuite(suite, [result.expectation_config for result in validation.results]))
            key = keys.ValidationResultIdentifier(keys.ExpectationSuiteIdentifier(suite), run, "warehouse")
            context.validation_results_store.set(key, validation)
        context.build_data_docs()


def _result(row: dict[str, Any]) -> Any:
    from great_expectations.core import ExpectationValidationResult
    from great_expectations.expectations.expectation_configuration import ExpectationConfiguration

    details = json.loads(row["details"])
    place = row["table_name"] + ("" if row["status"] == "pass" else f" ({row['source_partition']})")
    # GX makes a section of each column, so the table's name stands in for it.
    kwargs = details["kwargs"] | ({"column": row["table_name"]} if "column" in details["kwargs"] else {})
    description = _escaped(f"{place}: {row['expected']}")
    configuration = ExpectationConfiguration(details["type"], _escaped(kwargs), description=description)
    return ExpectationValidationResult(row["status"] == "pass", configuration, _escaped(details["result"]))


def _escaped(value: Any) -> Any:
    """GX puts values into its pages as HTML, by way of `$` templates."""
    if isinstance(value, dict):
        return {key: _escaped(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_escaped(item) for item in value]
    return html.escape(value, quote=False).replace("$", "&#36;") if isinstance(value, str) else value
