"""Applies a cluster's removals to the rows of one raw table."""

from __future__ import annotations

import glob
import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from gputrace.home.removals import Removals
from gputrace.sql import identifier, literal

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

Eraser = Callable[[Removals, str], str]  # returns a value without the erased names


@dataclass(frozen=True)
class Erasable:
    """Where a raw table has its times and its names."""

    kept: str = "from stored"  # SQL for the rows of `stored` that are not older than `$before`
    columns: Mapping[str, Eraser] = field(default_factory=dict)
    # SQL that finds, in `everything` that the cluster has of this table, the old rows that must stay. `kept` reads its
    # result as `pinned`.
    pinned: str = ""


class Edit(NamedTuple):
    rows: str  # a query for the table as it should be
    dropped: int
    has_names: bool


def plan_edit(connection: DuckDBPyConnection, relation: str, table: Erasable, removals: Removals) -> Edit:
    """The edit's query holds until this is called again on the connection."""
    import pyarrow as pa

    connection.execute(f"create or replace temp view stored as from {relation}")
    kept, dropped = "from stored", 0
    if removals.before:
        kept = _with_time(table.kept, removals)
        [(dropped,)] = connection.execute(f"select (select count(*) from stored) - count(*) from ({kept})").fetchall()
    # A file that an earlier release wrote lacks the newer columns.
    present = {name for name, *_ in connection.execute("describe stored").fetchall()}
    replaced, joins = [], []
    for name in present.intersection(table.columns) if removals.names else ():
        column, names = identifier(name), f"names_in_{name}"
        values = connection.execute(f"select distinct {column} from stored where {column} is not null").fetchall()
        if changed := {old: new for (old,) in values if (new := table.columns[name](removals, old)) != old}:
            connection.register(names, pa.table({"old": list(changed), "new": list(changed.values())}))
            replaced.append(f"coalesce({names}.new, kept.{column}) as {column}")
            joins.append(f"left join {names} on kept.{column} = {names}.old")
    if not replaced:
        return Edit(kept, dropped, has_names=False)
    return Edit(f"select kept.* replace ({', '.join(replaced)}) from ({kept}) as kept {' '.join(joins)}", dropped, True)


def find_pinned(connection: DuckDBPyConnection, files: list[Path], table: Erasable, removals: Removals) -> Any:
    """Return an Arrow table, to be registered as `pinned`."""
    paths = ", ".join(literal(glob.escape(str(file))) for file in files)
    scan = f"read_parquet([{paths}], hive_partitioning = false, union_by_name = true, filename = true)"
    connection.execute(f"create or replace temp view everything as from {scan}")
    return connection.sql(_with_time(table.pinned, removals)).to_arrow_table()


def _with_time(sql: str, removals: Removals) -> str:
    return sql.replace("$before", f"timestamp {literal(removals.before)}")


def in_labels(eraser_of: Callable[[str], Eraser]) -> Eraser:
    """Return an eraser for a JSON object of labels, which has its own eraser for each label."""

    def erase(removals: Removals, text: str) -> str:
        labels = json.loads(text)
        erased = {name: eraser_of(name)(removals, value) for name, value in labels.items()}
        return text if erased == labels else json.dumps(erased, sort_keys=True)

    return erase
