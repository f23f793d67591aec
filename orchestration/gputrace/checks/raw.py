"""Checks on a partition's Parquet files, run before it enters the lake and again when its suite changes."""

from dataclasses import asdict
from pathlib import Path

import duckdb

from gputrace.checks.results import CheckResult
from gputrace.checks.suites import raw_suites, schema_entry
from gputrace.home.catalog import Partition, TableCounts
from gputrace.home.layout import read_json, write_json
from gputrace.ingest.schema import RawTable, raw_tables
from gputrace.project import fingerprint
from gputrace.sql import literal


def suite_fingerprint(source: str) -> str:
    return fingerprint(raw_suites(source))


def check_partition(connection: duckdb.DuckDBPyConnection, partition: Partition, folder: Path) -> list[CheckResult]:
    """The results are kept beside the files, so they are worked out once for each version of the suite."""
    saved = read_json(folder / "checks.json")
    if saved and saved["suite"] == suite_fingerprint(partition.source):
        return [CheckResult(**result) for result in saved["results"]]
    from gputrace.checks.gx import run_suite

    results, suites = [], raw_suites(partition.source)
    for name, counts in partition.tables.items():
        table = raw_tables(partition.source)[name]
        place = {"stage": "raw", "source": partition.source, "table_name": name, "source_partition": partition.name}
        # A table of sums has no rows of its own to read.
        rows = counts.stored if "sums_of" in table.meta else counts.read - counts.summarised - counts.rejected
        suite = [{"expect": "table_row_count_to_equal", "value": rows, "name": "every_row_is_accounted_for"}]
        # Files from an earlier reader keep the schema that they were checked against.
        if not saved:
            suite.insert(0, schema_entry({column.name: column.data_type for column in table.columns}))
        query = f"select * from read_parquet({literal(folder / f'{name}.parquet')}, hive_partitioning = false)"
        results += run_suite(connection, query, suite + suites.get(name, []), **place)
        results += _reject_results(table, counts, place)
    results += [
        CheckResult(
            "raw", partition.source, "input", "input_is_whole", "warn", "no surprise", text, "reader", partition.name
        )
        for text in partition.warnings
    ]
    write_json(
        folder / "checks.json", {"suite": suite_fingerprint(partition.source), "results": [*map(asdict, results)]}
    )
    return results


def _reject_results(table: RawTable, counts: TableCounts, place: dict[str, str]) -> list[CheckResult]:
    def result(name: str, found: int, ceiling: int) -> CheckResult:
        return CheckResult(
            check_name=name,
            status="warn" if found > ceiling else "pass",
            expected=f"at most {ceiling:,} rejected rows" if ceiling else "no rejected rows",
            observed=f"{found:,} of {counts.read:,}" + (" (see audit.rejects)" if found else ""),
            engine="reader",
            **place,
        )

    results = [] if "sums_of" in table.meta else [result("rows_parse", counts.rejected - counts.known_defects, 0)]
    if counts.known_defects:
        results.append(result("known_defect_stays_small", counts.known_defects, table.meta.get("defect_ceiling", 0)))
    return results
