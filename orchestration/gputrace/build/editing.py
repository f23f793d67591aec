"""Writes a partition's files again without what its cluster's removals name."""

import math
from collections.abc import Mapping
from dataclasses import replace
from datetime import timedelta
from pathlib import Path
from typing import NamedTuple

from gputrace.files.clone import clone_file
from gputrace.home.budget import Budget
from gputrace.home.catalog import EDITED, REJECTS, Partition
from gputrace.home.removals import Removals
from gputrace.ingest.erasing import Erasable, plan_edit
from gputrace.project import fingerprint
from gputrace.sql import parquet_scan
from gputrace.window import EPOCH

REJECTED_ROWS = Erasable(columns={"raw_text": Removals.within, "reason": Removals.within})


class Edited(NamedTuple):
    partition: Partition
    dropped_rows: int
    had_names: bool


def edit_partition(
    partition: Partition, folder: Path, target: Path, tables: Mapping[str, Erasable], removals: Removals, budget: Budget
) -> Edited | None:
    """Write the files in `folder` to the new folder `target`. Return None if they can stay as they are."""
    import duckdb
    import pyarrow as pa
    import pyarrow.parquet as pq

    from gputrace.ingest.writer import ParquetFile
    from gputrace.warehouse.connection import build_settings

    counts, dropped, warnings = dict(partition.tables), 0, list(map(removals.within, partition.warnings))
    had_names = warnings != partition.warnings
    target.mkdir(parents=True)
    with duckdb.connect(config=build_settings(budget, target / "spill")) as connection:
        connection.execute("set enable_progress_bar = false")
        for file in (folder / path.name for path in partition.files):
            table = REJECTED_ROWS if file.stem == REJECTS else tables.get(file.stem, Erasable())
            edit = plan_edit(connection, f"(select *, file_row_number from {parquet_scan(file)})", table, removals)
            if not (edit.dropped or edit.has_names):
                continue
            schema = pq.read_schema(file)
            written = ParquetFile(target / file.name, schema)
            ordered = f"select * exclude (file_row_number) from ({edit.rows}) order by file_row_number"
            for batch in connection.sql(ordered).to_arrow_reader(100_000):
                written.write(pa.table(batch).cast(schema))
            written.finish()
            if edit.dropped:
                own, gone = counts[file.stem], edit.dropped
                counts[file.stem] = replace(
                    own, read=own.read - gone, loaded=own.loaded - gone, stored=own.stored - gone
                )
            dropped, had_names = dropped + edit.dropped, had_names or edit.has_names
    facts = _without_old_hours(partition, removals)
    if not (dropped or had_names or facts != partition.facts):
        return None
    for name in (path.name for path in partition.files if not (target / path.name).exists()):
        clone_file(folder / name, target / name)
    facts[EDITED] = fingerprint(facts.get(EDITED), str(removals.before), [name.digest for name in removals.names])
    return Edited(replace(partition, tables=counts, facts=facts, warnings=warnings), dropped, had_names)


def _without_old_hours(partition: Partition, removals: Removals) -> dict[str, object]:
    """An export no longer covers the hours whose jobs are gone. A pulled day's periods say only what was asked for."""
    facts = dict(partition.facts)
    if removals.before and facts.get("periods") and "day" not in facts:
        first = math.ceil((removals.before - EPOCH) / timedelta(hours=1))
        facts["periods"] = [[max(start, first), end] for start, end in facts["periods"] if end >= first]
    return facts
