"""dbt, run in this process. Its command line would go online to look for a newer version."""

import gc
import importlib
import json
import os
import signal
import tempfile
import threading
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from gputrace.errors import GputraceError
from gputrace.progress import log
from gputrace.project import project_root

PARSED = "partial_parse.msgpack"


@contextmanager
def importing_meanwhile() -> Iterator[None]:
    """Import dbt on another thread, around work that waits for the disk and imports nothing."""
    with ThreadPoolExecutor(1) as pool:
        pool.submit(importlib.import_module, "dbt.cli.main")  # an error comes again when dbt is used
        yield


def parse_project(folder: Path) -> Any:
    """Parse the project, and keep the manifest in `folder`."""
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder) as work:
        result = invoke(["parse"], Path(work), Path(work, "warehouse.duckdb"), {})
        Path(work, "target", PARSED).replace(folder / PARSED)
    return result.result


def load_manifest(folder: Path) -> Any:
    """A fresh copy for each run, because dbt writes what it compiles into the manifest."""
    from dbt.contracts.graph.manifest import Manifest
    from dbt.parser.manifest import extended_mashumuro_decoder

    if not (folder / PARSED).exists():
        return parse_project(folder)
    manifest = Manifest.from_msgpack((folder / PARSED).read_bytes(), decoder=extended_mashumuro_decoder)
    manifest.build_flat_graph()
    return manifest


def invoke(command: list[str], work: Path, database: Path, settings: dict[str, Any], manifest: Any = None) -> Any:
    """Run one dbt command on `database`, writing nothing outside `work`: the project may be read-only."""
    from dbt.adapters.duckdb.connections import DuckDBConnectionManager
    from dbt.cli.main import dbtRunner

    os.environ.update(
        DO_NOT_TRACK="1",
        GPUTRACE_DBT_DATABASE=str(database),
        GPUTRACE_DBT_SETTINGS=json.dumps(settings),
    )
    project = str(project_root() / "dbt_project")
    flags = [
        *("--project-dir", project, "--profiles-dir", project, "--target", "draft"),
        *("--target-path", str(work / "target"), "--log-path", str(work / "logs")),
        *("--log-level", "none", "--log-level-file", "none", "--no-use-colors"),
        *("--no-send-anonymous-usage-stats", "--no-write-json", "--no-populate-cache"),
    ]
    try:
        with _plain_interrupts():
            result = dbtRunner(manifest, callbacks=[_log_event]).invoke([*command, *flags])
    finally:
        DuckDBConnectionManager.close_all_connections()
        gc.collect(1)
    if isinstance(result.exception, KeyboardInterrupt):
        raise result.exception
    if result.exception is not None:
        raise GputraceError(f"dbt could not run the project in {project}: {result.exception}") from result.exception
    return result


@contextmanager
def _plain_interrupts() -> Iterator[None]:
    """dbt cancels its running query on KeyboardInterrupt, which Dagster's handler would replace with its own error."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, previous)


def _log_event(event: Any) -> None:
    if event.info.level != "debug" and event.info.msg:
        log.info("dbt: %s", event.info.msg)
