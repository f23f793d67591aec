"""Builds the metadata that Dagster shows for built tables and check results."""

from contextlib import suppress
from typing import Any

import dagster as dg
import duckdb

from gputrace.checks.raw import INPUT_CHECK
from gputrace.checks.results import CheckResult
from gputrace.checks.wording import PERSONAL_COLUMNS, without_canceller
from gputrace.defs.config import PUBLISHER
from gputrace.defs.specs import GX_CHECK
from gputrace.home.catalog import Catalog, Partition
from gputrace.home.layout import Home
from gputrace.ingest.slices import ALL
from gputrace.project import fingerprint
from gputrace.sql import parquet_scan, quoted
from gputrace.warehouse.events import Built
from gputrace.warehouse.graph import Node

PREVIEW_ROWS = 5
SHOWN_RESULTS = 200
SHOWN_FINDINGS = 5


def raw_metadata(
    connection: duckdb.DuckDBPyConnection, home: Home, node: Node, partitions: list[Partition], *, is_new: bool
) -> dict[str, Any]:
    counts = [partition.tables[node.name] for partition in partitions]
    metadata = {f"rows_{name}": sum(getattr(c, name) for c in counts) for name in ("read", "summarised", "rejected")}
    metadata |= {
        "dagster/row_count": sum(count.stored for count in counts),
        "state": "read" if is_new else "up to date",
        "origin": max(partitions, key=lambda partition: partition.loaded_at).origin or PUBLISHER,
        "synthetic": home.is_synthetic or any(partition.facts.get("synthetic") for partition in partitions),
    }
    with suppress(duckdb.Error):  # the check of the input names a damaged file
        metadata |= preview(connection, parquet_scan(home.root / partitions[0].file(node.name)))
    return metadata


def raw_version(partitions: list[Partition]) -> str:
    return fingerprint([partition.fingerprint for partition in partitions])


def raw_outcomes(node: Node, results: list[CheckResult], *, is_new: bool) -> dict[str, dict[str, Any]]:
    """A raw table's checks, by name. `results` cover old partitions too, so a warning lasts as long as its cause."""
    outcomes = {}
    if own := [result for result in results if result.table_name == node.name]:
        outcomes[GX_CHECK] = check_outcome(own, is_new=is_new)
    if results:
        warnings = [result for result in results if result.check_name == INPUT_CHECK]
        said = " ".join(result.observed for result in warnings[:SHOWN_FINDINGS]) or "No warnings."
        outcomes[INPUT_CHECK] = check_outcome(warnings) | {"description": said}
    return outcomes


def warehouse_metadata(home: Home, catalog: Catalog, *, is_new: bool) -> dict[str, Any]:
    return {
        "path": dg.MetadataValue.path(home.warehouse),
        "state": "replaced" if is_new else "up to date",
        "sources": ", ".join(catalog.sources),
        "synthetic": catalog.is_synthetic(home),
    }


def warehouse_version(catalog: Catalog) -> str:
    return fingerprint(catalog.project, sorted(partition.fingerprint for partition in catalog.partitions.values()))


def model_metadata(built: Built, is_synthetic: bool, *, is_small: bool) -> dict[str, Any]:
    """Describe a built model. Counting a view's rows runs its query, so views are counted only if `is_small`."""
    node, connection, relation = built.node, built.connection, quoted(built.node.relation)
    metadata: dict[str, Any] = {"state": "up to date"}
    if built.seconds is not None:
        metadata = {"state": "rebuilt", "Execution Duration": round(built.seconds, 3)}
        if slices := [source if part == ALL else f"{source} {part}" for source, part in built.slices]:
            metadata["slices"] = ", ".join(slices)
        if built.sql and not node.file.endswith(".py"):
            metadata["sql"] = dg.MetadataValue.md(f"```sql\n{built.sql.strip()}\n```")
    if node.kind == "table":
        metadata |= preview(connection, relation)
    if node.kind == "table" or is_small:
        metadata["dagster/row_count"] = connection.execute(f"select count(*) from {relation}").fetchall()[0][0]
    if not node.columns:
        columns = connection.execute(f"describe {relation}").fetchall()
        metadata["dagster/column_schema"] = dg.TableSchema([dg.TableColumn(c[0], c[1].lower()) for c in columns])
    return metadata | {"synthetic": is_synthetic}


def preview(connection: duckdb.DuckDBPyConnection, relation: str) -> dict[str, Any]:
    """Return the first rows of a table or a Parquet scan as metadata, without the personal columns."""
    rows = connection.execute(f"select left(columns(*)::varchar, 80) from {relation} limit {PREVIEW_ROWS}").fetchall()
    names = [column[0] for column in connection.description]
    columns = [(index, name) for index, name in enumerate(names) if name not in PERSONAL_COLUMNS]
    shown = [{name: without_canceller(row[i]) if row[i] else row[i] for i, name in columns} for row in rows]
    return {"preview": dg.MetadataValue.table([*map(dg.TableRecord, shown)])} if any(shown) else {}


def check_outcome(results: list[CheckResult], *, is_new: bool = True) -> dict[str, Any]:
    """Combine the results of one dbt test or suite, over all slices, into the fields of one asset check result."""
    results = sorted(results, key=lambda result: (not result.stops_build, result.status == "pass"))
    flagged = [result for result in results if result.status != "pass"]
    sentences = [f"{len(results) - len(flagged)} of {len(results)} pass."]
    if not is_new:
        sentences.append("These results stand from an earlier build, as nothing that they read has changed.")
    sentences += [f"{_place(result)}: {result.finding.rstrip('.')}." for result in flagged[:SHOWN_FINDINGS]]
    columns = ("status", "source", "source_partition", "check_name", "expected", "observed")
    rows = [dg.TableRecord({c: without_canceller(getattr(result, c)) for c in columns}) for result in results]
    metadata: dict[str, Any] = {"results": dg.MetadataValue.table(rows[:SHOWN_RESULTS])} if rows else {}
    if queries := [f"{_place(r)}\n```sql\n{r.query}\n```" for r in flagged[:SHOWN_FINDINGS] if r.query]:
        metadata["query that lists the rows"] = dg.MetadataValue.md("\n\n".join(queries))
    if files := sorted({result.defined_in for result in flagged if result.defined_in}):
        metadata["defined in"] = ", ".join(files)
    if flagged and flagged[0].stops_build:
        sentences.append(flagged[0].next_step)
    stops_build = any(result.stops_build for result in results)
    return {
        "passed": not flagged,
        "severity": dg.AssetCheckSeverity.ERROR if stops_build else dg.AssetCheckSeverity.WARN,
        "description": without_canceller(" ".join(sentences)),
        "metadata": metadata,
    }


def _place(result: CheckResult) -> str:
    part = "" if result.source_partition == ALL else f" {result.source_partition}"
    return f"{result.check_name} ({result.source}{part})"
