"""Runs dbt in this process, because dbt's command line would go online to look for a newer version."""

import json
import os
import queue
import shutil
import tempfile
import threading
from collections.abc import Generator, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

from gputrace.errors import GputraceError
from gputrace.home.alias import plain_path
from gputrace.home.locks import locked
from gputrace.progress import log, stopping

QUIET = ("--log-level", "none", "--log-level-file", "none", "--no-use-colors")
# Two cached projects whose names share this many first characters differ only in the SQL of models and tests.
OUTLINE_LENGTH = 8
SELECTED_TAG = "gputrace_selected"


@dataclass(frozen=True)
class Target:
    """What a dbt command works on. It writes nothing outside the folder of `database`."""

    project: Path  # a `Project.folder`
    database: Path
    home: Path = Path()
    settings: str = "{}"  # DuckDB's, as JSON


@dataclass(frozen=True)
class Finished:
    """dbt's result for one model, seed or test."""

    node_id: str
    status: str  # success, pass, warn, fail, error or skipped
    seconds: float
    message: str
    sql: str


@lru_cache(maxsize=2)
def manifest_json(project: Path) -> dict[str, Any]:
    """dbt's `manifest.json`. Once the project has been parsed, reading it needs no dbt."""
    with locked(project / "parse.lock"):
        if not (project / "parsed").exists():
            if similar := next(project.parent.glob(f"{project.name[:OUTLINE_LENGTH]}*/parsed"), None):
                with suppress(OSError):  # given a similar project's parse, dbt parses only the files that differ
                    shutil.copytree(similar.with_name("target"), project / "target", dirs_exist_ok=True)
            _parse(project, project)
            (project / "parsed").touch()
    return json.loads((project / "target" / "manifest.json").read_bytes())


def invoke(arguments: list[str], target: Target, manifest: Any = None, on_event: Any = None) -> Any:
    from dbt.adapters.duckdb.connections import DuckDBConnectionManager
    from dbt.cli.main import dbtRunner

    work, project = plain_path(target.database.parent), target.project / "dbt_project"
    environment = {
        "DBT_PROJECT_DIR": str(project),
        "DBT_PROFILES_DIR": str(project),
        "DBT_TARGET_PATH": str(work / "target"),
        "DBT_LOG_PATH": str(work / "logs"),
        "DBT_SEND_ANONYMOUS_USAGE_STATS": "false",
        "GPUTRACE_DBT_DATABASE": str(work / target.database.name),
        "GPUTRACE_DBT_HOME": str(target.home),
        "GPUTRACE_DBT_SETTINGS": target.settings,
    }
    with _dbt_environment(environment):
        try:
            return dbtRunner(manifest, callbacks=[on_event] if on_event else []).invoke(arguments)
        finally:
            DuckDBConnectionManager.close_all_connections()  # or dbt keeps the file open until the process ends


def build(target: Target, selected: list[str], variables: dict[str, Any]) -> Generator[Finished, None, None]:
    """Run `dbt build` on the nodes with these ids, and yield each as it finishes. Closing the generator stops dbt."""
    manifest = _parsed(target.project).deepcopy()  # dbt writes what it compiles into the manifest
    for node_id in selected:  # dbt would compare each name on the command line with every node
        manifest.nodes[node_id].tags.append(SELECTED_TAG)
    results: queue.SimpleQueue[Any] = queue.SimpleQueue()

    def on_event(event: Any) -> None:
        if event.info.level != "debug" and event.info.msg:
            log.info("dbt: %s", event.info.msg)
        if event.info.name == "NodeCompiling" and stopping.is_set():
            raise GputraceError("The build was stopped.")  # dbt fails this node and skips its children
        if event.info.name == "NodeFinished":
            node_id, result = event.data.node_info.unique_id, event.data.run_result
            sql = getattr(manifest.nodes.get(node_id), "compiled_code", None) or ""
            results.put(Finished(node_id, result.status, result.execution_time, result.message, sql))

    def run() -> None:
        flags = ["--indirect-selection", "empty", "--no-write-json", "--no-partial-parse", *QUIET]
        try:
            command = ["build", *flags, "--vars", json.dumps(variables), "--select", f"tag:{SELECTED_TAG}"]
            _checked(invoke(command, target, manifest, on_event))
            results.put(None)
        except BaseException as error:
            results.put(error)

    # dbt runs on its own thread, so that the caller can report each node while the next one runs.
    worker = threading.Thread(target=run)
    worker.start()
    try:
        while (result := results.get()) is not None:
            if isinstance(result, BaseException):
                raise result
            yield result
    finally:
        stopping.set()
        worker.join(0.2)
        while worker.is_alive():
            _cancel_query()
            worker.join(0.2)
        stopping.clear()


@lru_cache(maxsize=2)
def _parsed(project: Path) -> Any:
    manifest_json(project)
    saved = project / "target" / "partial_parse.msgpack"
    with tempfile.TemporaryDirectory() as work:
        return _parse(project, Path(work), "--partial-parse-file-path", str(saved), "--no-write-json")


def _parse(project: Path, work: Path, *flags: str) -> Any:
    """Parsing opens no database, but dbt reuses an earlier result only if the database's path is the same."""
    folders = ["--target-path", str(work / "target"), "--log-path", str(work / "logs")]
    return _checked(invoke(["parse", *folders, *flags, *QUIET], Target(project, Path("warehouse.duckdb")))).result


def _checked(outcome: Any) -> Any:
    if outcome.exception is not None:
        raise GputraceError(f"dbt could not run the project: {outcome.exception}") from outcome.exception
    return outcome


def _cancel_query() -> None:
    from dbt.adapters.factory import get_adapter_by_type

    with suppress(Exception):  # dbt may be between two queries, or not have started
        get_adapter_by_type("duckdb").cancel_open_connections()


@contextmanager
def _dbt_environment(values: dict[str, str]) -> Iterator[None]:
    """Settings that the user exported for another dbt project, such as DBT_TARGET, must not reach this one."""
    others = {name: os.environ.pop(name) for name in list(os.environ) if name.startswith("DBT_")}
    os.environ.update(values | {name: value for name, value in others.items() if name.startswith("DBT_ENV_")})
    try:
        yield
    finally:
        for name in values:
            del os.environ[name]
        os.environ.update(others)
