"""Checks on a partition's Parquet files, run before it enters the lake and again when its suite changes."""

from dataclasses import asdict
from pathlib import Path

import duckdb

from gputrace.checks.gx_process import run_suite
from gputrace.checks.results import CheckResult
from gputrace.checks.suites import Suite, schema_entry
from gputrace.home.catalog import Partition, TableCounts
from gputrace.home.layout import FORMAT_VERSION, read_disposable, write_json
from gputrace.ingest.schema import RawTable
from gputrace.project import fingerprint
from gputrace.sql import HOME_FOLDER, identifier, literal, parquet_scan

INPUT_CHECK = "input_is_whole"


def suite_fingerprint(suites: dict[str, Suite]) -> str:
    return fingerprint(suites, FORMAT_VERSION)


def check_partition(
    connection: duckdb.DuckDBPyConnection,
    partition: Partition,
    folder: Path,
    tables: dict[str, RawTable],
    suites: dict[str, Suite],
    *,
    is_new: bool = False,
) -> list[CheckResult]:
    """The results are kept beside the files, so they are worked out once for each version of the suite."""
    saved = read_disposable(folder / "checks.json")
    earlier = [CheckResult(**result) for result in saved.get("results", [])]
    if saved.get("suite") == suite_fingerprint(suites):
        return earlier

    # Files from an earlier reader keep the schema check that they passed when they were written.
    results = [result for result in earlier if result.check_name == "expect_table_schema_to_match"]
    for table in (tables[name] for name in partition.tables if name in tables):
        name, counts = table.name, partition.tables[table.name]
        place = {"stage": "raw", "source": partition.source, "table_name": name, "source_partition": partition.name}
        # A table of sums has no rows of its own to read.
        rows = counts.stored if "sums_of" in table.meta else counts.read - counts.summarised - counts.rejected
        suite = [{"expect": "table_row_count_to_equal", "value": rows, "name": "every_row_is_accounted_for"}]
        if not earlier:
            declared_in = f"models/staging/{table.source}/_{table.source}__sources.yml"
            suite.insert(0, schema_entry({column.name: column.data_type for column in table.columns}, declared_in))
        query = f"select * from {parquet_scan(folder / f'{name}.parquet')}"
        query = query if is_new else _as_declared(table, query)
        path = f"{HOME_FOLDER} || {literal(f'/{partition.file(name).as_posix()}')}"
        published = _as_declared(table, f"select * from read_parquet({path}, hive_partitioning = false)")
        results += run_suite(connection, query, suite + suites.get(name, []), shown_as=("", published), **place)
        results += _reject_results(table, counts, place)
    results += [input_warning(partition, text) for text in partition.warnings]
    write_json(folder / "checks.json", {"suite": suite_fingerprint(suites), "results": [*map(asdict, results)]})
    return results


def input_warning(partition: Partition, text: str) -> CheckResult:
    expected = "The input should be whole and ordinary."
    return CheckResult("raw", partition.source, "input", INPUT_CHECK, "warn", expected, text, "reader", partition.name)


def _as_declared(table: RawTable, query: str) -> str:
    """A column that was declared after the file was written reads as NULL."""
    names = ", ".join(identifier(column.name) for column in table.columns)
    return f"select {names} from (select {table.typed_nulls} where false union all by name {query})"


def _reject_results(table: RawTable, counts: TableCounts, place: dict[str, str]) -> list[CheckResult]:
    rejects = "select * from audit.rejects where " + " and ".join(
        f"{column} = {literal(place[column])}" for column in ("source", "table_name", "source_partition")
    )

    def result(name: str, found: int, ceiling: int) -> CheckResult:
        return CheckResult(
            check_name=name,
            status="warn" if found > ceiling else "pass",
            expected=f"At most {ceiling:,} rows should be rejected." if ceiling else "No row should be rejected.",
            observed=f"{found:,} of {counts.read:,} rows were rejected."
            + " audit.rejects has the reasons." * bool(found),
            engine="reader",
            query=rejects if found else None,
            **place,
        )

    results = [] if "sums_of" in table.meta else [result("rows_parse", counts.rejected - counts.known_defects, 0)]
    if counts.known_defects:
        results.append(result("known_defect_stays_small", counts.known_defects, table.meta.get("defect_ceiling", 0)))
    return results
