"""A run's configuration: its fields, how a load reads them, and messages that name them in place of flags."""

import logging
import os
import re
from collections.abc import Iterator
from contextlib import chdir, contextmanager
from typing import Any

import dagster as dg

from gputrace.defs.instance import START_FOLDER
from gputrace.home.budget import DEFAULT_MEMORY
from gputrace.ingest.source import Request, Source, flag_of
from gputrace.progress import user_log
from gputrace.sources import all_sources

PUBLISHER = "publisher"
SETTINGS_SCHEMA = {
    "memory": dg.Field(str, default_value=DEFAULT_MEMORY, description="The memory to stay within."),
    "max_rejects": dg.Field(float, default_value=1.0, description="Percent of a table's rows that may be rejected."),
    "full_refresh": dg.Field(bool, default_value=False, description="Rebuild every model from the lake."),
    "dask": dg.Field(str, is_required=False, description="A Dask scheduler, tcp://HOST:PORT, to read partitions on."),
}


def step_names(source: Source) -> tuple[str, str]:
    """The step that loads a source, and the one that backfills its days or shards."""
    return f"ingest_{source.name}", f"ingest_{source.name}_{source.partition_kind}s"


def load_schema(source: Source) -> dict[str, dg.Field]:
    """Fields have defaults so that the launchpad shows them, ready to fill in."""
    where = f"A path, a URL or `{PUBLISHER}`. It is remembered. Left empty, what the home holds is refreshed."
    schema = {
        "origin": dg.Field(str, default_value="", description=where),
        "allow_large_download": dg.Field(bool, default_value=False, description="Go ahead with a large download."),
    }
    for option in source.options:
        about = with_field_names(option.help)
        if option.type is str:  # YAML reads `days: 109` as a number
            schema[option.name] = dg.Field(dg.Any, default_value="", description=about)
        elif option.type is bool:
            schema[option.name] = dg.Field(bool, default_value=False, description=about)
        else:
            schema[option.name] = dg.Field(option.type, is_required=False, description=about)
    return schema


def load_config(context: dg.AssetExecutionContext, source: Source) -> dict[str, Any]:
    """Return the fields that are filled in. Dagster takes the configuration of a step that does not run, and drops it.

    So a field counts under the name of either of the source's steps, and this step's own value comes first.
    """
    steps = context.run.run_config.get("ops", {})
    given = [(steps.get(name) or {}).get("config") or {} for name in step_names(source)]
    texts = {option.name for option in source.options if option.type is str}
    filled = {}
    for config in (*given, context.op_execution_context.op_config):
        for name, value in config.items():
            if value is None or value is False or value == "":
                continue
            if name in texts:
                value = ",".join(map(str, value)) if isinstance(value, list) else str(value)
            filled[name] = value
    return filled


def request_of(source: Source, origin: str | None, options: dict[str, Any]) -> Request:
    """A relative path starts at the folder in which the user started the UI, and not at the one that runs work in."""
    with chdir(os.environ.get(START_FOLDER, os.curdir)):
        return source.request(None if origin == PUBLISHER else origin, options)


def with_field_names(message: str) -> str:
    """Replace the flags of `gputrace build` with their fields. A whole command stays as it would be typed."""
    names = [*SETTINGS_SCHEMA, *(option.name for source in all_sources() for option in source.options)]
    fields = {"--from": "origin", "--yes": "allow_large_download", **{flag_of(name): name for name in names}}

    def replace(match: re.Match[str]) -> str:
        field = fields.get(match["quoted"] or match["bare"])
        if not field:
            return match[0]
        return f"`{field}:{match['value']}`" if match["value"] else f"`{field}`"

    quoted_flag, bare_flag = r"`(?P<quoted>--[a-z-]+)(?P<value> [^`]*)?`", r"(?<![^\s(])(?P<bare>--[a-z-]+)"
    return re.sub(rf"{quoted_flag}|`[^`]*`|^ *gputrace .*|{bare_flag}", replace, message, flags=re.MULTILINE)


@contextmanager
def logging_field_names() -> Iterator[None]:
    def rename(record: logging.LogRecord) -> bool:
        record.msg = with_field_names(record.msg)
        return True

    user_log.addFilter(rename)
    try:
        yield
    finally:
        user_log.removeFilter(rename)
