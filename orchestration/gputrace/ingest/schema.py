"""Raw tables as `_<source>__sources.yml` declares them: the one copy of their schema."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import yaml

from gputrace.sql import identifier

if TYPE_CHECKING:
    import pyarrow as pa

ARROW_TYPES = {
    "varchar": "string",
    "boolean": "bool",
    "integer": "int32",
    "bigint": "int64",
    "ubigint": "uint64",
    "double": "float64",
    "timestamp": "timestamp[us]",
    "date": "date32",
}


@dataclass(frozen=True)
class Column:
    name: str
    data_type: str
    description: str = ""
    required: bool = False  # a row without a value is rejected
    optional: bool = False  # the file need not have the column
    derived: bool = False  # the reader supplies it; it is not a column of the file
    identifier: bool = False  # text that a spreadsheet may have taken for a number
    aliases: tuple[str, ...] = ()
    added_later: bool = False  # older lake files lack it, and need not be read again for that

    @property
    def arrow_type(self) -> pa.DataType:
        import pyarrow as pa

        element = pa.type_for_alias(ARROW_TYPES[self.data_type.removesuffix("[]")])
        return pa.list_(element) if self.data_type.endswith("[]") else element


@dataclass(frozen=True)
class RawTable:
    source: str
    name: str
    description: str
    columns: tuple[Column, ...]
    meta: dict[str, Any]

    @property
    def arrow_schema(self) -> pa.Schema:
        import pyarrow as pa

        return pa.schema([(column.name, column.arrow_type) for column in self.columns])

    @property
    def file_columns(self) -> tuple[Column, ...]:
        return tuple(column for column in self.columns if not column.derived)

    @property
    def typed_nulls(self) -> str:
        """A select list that has every declared column and its type."""
        return ", ".join(f"null::{column.data_type} as {identifier(column.name)}" for column in self.columns)

    @property
    def is_in_parts(self) -> bool:
        """Whether it is loaded by the day or shard."""
        return bool(self.meta.get("in_parts"))

    @property
    def has_slices(self) -> bool:
        """Whether its view has the column `source_partition`."""
        return self.is_in_parts or bool(self.meta.get("sliced_by_row"))

    @property
    def relation(self) -> str:
        return f"raw.{self.source}__{self.name}"


@dataclass(frozen=True)
class RawSchema:
    tables: dict[str, RawTable]
    known_defects: list[str]


def read_schema(path: Path) -> RawSchema:
    return _read_schema(path, path.stat().st_mtime_ns)


def declared_columns(table: dict[str, Any]) -> tuple[Column, ...]:
    """The columns of one table entry of a dbt sources file."""
    columns = []
    for column in table["columns"]:
        meta = dict(_meta(column))
        meta["aliases"] = tuple(meta.get("aliases", ()))
        columns.append(Column(column["name"], column["data_type"], column.get("description", ""), **meta))
    return tuple(columns)


def load_yaml(path: Path) -> Any:
    return yaml.load(path.read_bytes(), Loader=getattr(yaml, "CSafeLoader", yaml.SafeLoader))


@cache
def _read_schema(path: Path, modified: int) -> RawSchema:
    """`modified` is only part of the cache's key, so that a long-running UI sees an edit."""
    source = load_yaml(path)["sources"][0]
    tables = [
        RawTable(source["name"], table["name"], table.get("description", ""), declared_columns(table), _meta(table))
        for table in source["tables"]
    ]
    return RawSchema({table.name: table for table in tables}, _meta(source).get("known_defects", []))


def _meta(entry: dict[str, Any]) -> dict[str, Any]:
    return entry.get("config", {}).get("meta", {})
