"""The suites in `expectations/`, as plain data. Their format is described in docs/checks.md."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from difflib import get_close_matches
from pathlib import Path
from typing import Any

import yaml

from gputrace.errors import GputraceError

Suite = list[dict[str, Any]]
STAGES = ("raw", "staging", "marts")
# GX's own words for a severity, and ours, with the status that each gives a check that does not hold.
STATUS_OF_SEVERITY = {"fail": "fail", "critical": "fail", "warn": "warn", "warning": "warn", "info": "warn"}


@dataclass
class Suites:
    """Every file's entries. Several suites for one table add up."""

    raw: dict[str, dict[str, Suite]] = field(default_factory=dict)  # by source and table
    models: dict[str, Suite] = field(default_factory=dict)
    _files: dict[str, Path] = field(default_factory=dict)  # a file that names each model

    @classmethod
    def read(cls, files: Iterable[tuple[Path, Path]], raw_tables: Mapping[str, Collection[str]]) -> "Suites":
        """`files` are (place in the project, path); `raw_tables` are each source's."""
        suites = cls({source: {} for source in raw_tables})
        for place, path in files:
            stage = place.parts[place.parts.index("expectations") + 1]
            if stage not in STAGES:
                raise GputraceError(f"{path} would never run. Move it into expectations/raw, staging or marts.")
            for table, suite in _read_file(path):
                for entry in suite:
                    entry["defined_in"] = place.as_posix()
                if stage == "raw":
                    for source, name in _raw_tables_meant(path, table, raw_tables):
                        suites.raw[source].setdefault(name, []).extend(suite)
                else:
                    suites.models.setdefault(table, []).extend(suite)
                    suites._files[table] = path
        return suites

    def check_model_names(self, names: Collection[str]) -> None:
        for table, path in self._files.items():
            if table not in names:
                raise _unknown_table(path, table, names)


def schema_entry(columns: dict[str, str], defined_in: str) -> dict[str, Any]:
    return {"expect": "table_schema_to_match", "columns": columns, "defined_in": defined_in}


def status_if_broken(entry: dict[str, Any]) -> str:
    """By default a broken schema or row count fails the build, and a surprising value is a warning."""
    default = "fail" if entry["expect"].startswith("table_") else "warn"
    return STATUS_OF_SEVERITY[str(entry.get("severity", default)).lower()]


def _read_file(path: Path) -> list[tuple[str, Suite]]:
    """A list, because loading the file as a mapping would keep only the last of two suites for one table."""
    loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)(path.read_bytes())
    try:
        root = loader.get_single_node()
        if root is not None and not isinstance(root, yaml.MappingNode):
            raise ValueError("it must map each table's name to a list of entries")
        pairs = root.value if root else []
        tables = [(str(name.value), loader.construct_object(entries, deep=True) or []) for name, entries in pairs]
        for table, suite in tables:
            for entry in suite:
                if not isinstance(entry, dict) or not isinstance(entry.get("expect"), str):
                    raise ValueError(f"an entry of {table} has no `expect`")
                if str(entry.get("severity", "warn")).lower() not in STATUS_OF_SEVERITY:
                    raise ValueError(f"severity is {entry['severity']!r}; use {', '.join(STATUS_OF_SEVERITY)}")
                entry["expect"] = entry["expect"].removeprefix("expect_")
    except (yaml.YAMLError, ValueError, TypeError) as error:
        raise GputraceError(f"{path} is not a valid suite file: {error}. See docs/checks.md.") from error
    return tables


def _raw_tables_meant(path: Path, key: str, raw_tables: Mapping[str, Collection[str]]) -> list[tuple[str, str]]:
    """`<source>__<table>`, or a bare table: that of the source that the file is named after, else every source's."""
    sources = [path.stem] if path.stem in raw_tables else list(raw_tables)
    known = [(source, table) for source, tables in raw_tables.items() for table in tables]
    if meant := [(s, table) for s, table in known if key == f"{s}__{table}" or (key == table and s in sources)]:
        return meant
    raise _unknown_table(path, key, [table for source, table in known if source in sources])


def _unknown_table(path: Path, table: str, known: Collection[str]) -> GputraceError:
    guess = "".join(f" Did you mean {name}?" for name in get_close_matches(table, known, 1))
    return GputraceError(f"{path} has a suite for {table}, and there is no such table at that stage.{guess}")
