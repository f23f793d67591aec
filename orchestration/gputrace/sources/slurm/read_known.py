"""Which rows an earlier version of the same file has already put in the lake."""

from pathlib import Path

import duckdb
import numpy as np
import pyarrow as pa

from gputrace.ingest.rows import Rows
from gputrace.sql import OFFLINE, identifier


class KnownRows:
    def __init__(self, files: dict[str, Path], schema: pa.Schema, job_ids: list[str] | None = None) -> None:
        """`files` is by partition, and `schema` has the columns that are compared."""
        self.schema = schema
        self.used: set[str] = set()  # the partitions that stand in for a row that was left out
        self.connection = duckdb.connect(config={**OFFLINE, "memory_limit": "500MB"})
        # DuckDB's own hash of several columns collides too easily, and a row that is taken for known is not stored.
        self.hash = f"(md5_number(({', '.join(map(identifier, schema.names))})::varchar) >> 64)::ubigint"
        where, values = ("where job_id in (select unnest(?))", [job_ids]) if job_ids else ("", [])
        query = f"select {self.hash} as hash from read_parquet(?, hive_partitioning = false) {where}"
        self.hashes = {
            name: np.sort(self.connection.execute(query, [str(file), *values]).fetchnumpy()["hash"])
            for name, file in files.items()
        }

    def mask(self, table: pa.Table) -> np.ndarray:
        is_known = np.zeros(len(table), bool)
        self.connection.register("batch", table.select(self.schema.names).cast(self.schema))
        hashes = self.connection.execute(f"select {self.hash} as hash from batch").fetchnumpy()["hash"]
        for name, known in self.hashes.items():
            if len(known):
                found = ~is_known & (known[np.searchsorted(known, hashes) % len(known)] == hashes)
                self.used.update([name] if found.any() else [])
                is_known |= found
        return is_known


def leave_out(rows: Rows, mask: np.ndarray) -> None:
    """They count as summarised: the lake has them, in another partition."""
    rows.summarised += int(mask.sum())
    rows.table = rows.table.filter(~mask)
