"""The suites in `expectations/`, as plain data. Their format is described in docs/checks.md."""

from typing import Any

from gputrace.errors import GputraceError
from gputrace.ingest.schema import load_yaml
from gputrace.project import project_root

Suite = list[dict[str, Any]]


def raw_suites(source: str) -> dict[str, Suite]:
    """By raw table name."""
    return _read("raw", f"{source}.yml")


def model_suites() -> dict[str, Suite]:
    """By model name."""
    return _read("staging", "*.yml") | _read("marts", "*.yml")


def schema_entry(columns: dict[str, str]) -> dict[str, Any]:
    return {"expect": "table_schema_to_match", "columns": columns}


def _read(stage: str, pattern: str) -> dict[str, Suite]:
    import yaml

    suites: dict[str, Suite] = {}
    for path in sorted((project_root() / "expectations" / stage).glob(pattern)):
        try:
            tables = load_yaml(path) or {}
            if not all("expect" in entry for suite in tables.values() for entry in suite):
                raise TypeError("an entry has no `expect`")
        except (yaml.YAMLError, TypeError, AttributeError) as error:
            raise GputraceError(f"{path} is not a suite file ({error}). See docs/checks.md.") from error
        suites |= tables
    return suites
