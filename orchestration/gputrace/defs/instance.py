"""Dagster's state, kept in the home."""

import os
import socket
import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from gputrace.home.alias import plain_path
from gputrace.home.layout import Home, read_json, write_json
from gputrace.home.ownership import make_home

SETTINGS = {
    "telemetry": {"enabled": False},
    "nux": {"enabled": False},
    # Output capture is off because it starts four processes per step. Progress lines go to the run's events instead.
    "compute_logs": {"module": "dagster._core.storage.noop_compute_log_manager", "class": "NoOpComputeLogManager"},
    "python_logs": {"managed_python_loggers": ["gputrace.progress"]},
}
START_FOLDER = "GPUTRACE_START_FOLDER"  # an environment variable: the folder in which the UI was started
PROCESS_TAG = "gputrace/process"  # its value is "<process id> <host> <run id>"
ERROR_TAG = "gputrace/error"  # set on a run that failed with an error, but not on one that was interrupted


@dataclass(frozen=True)
class Automation:
    """The refresh schedule and the inbox's polling interval, which are saved in the home."""

    cron: str = "0 2 * * *"
    inbox_seconds: int = 30

    @classmethod
    def load(cls, home: Home) -> "Automation":
        return cls(**read_json(home.root / "automation.json") or {})

    def save(self, home: Home) -> None:
        write_json(home.root / "automation.json", asdict(self))


def dagster_home(home: Home) -> Path:
    """Return Dagster's folder in the home, creating it if needed. Its settings hold no paths, so the home can move."""
    make_home(home)
    folder = home.root / "dagster"
    if not (folder / "dagster.yaml").exists():
        write_json(folder / "dagster.yaml", SETTINGS)  # JSON is YAML too
    os.environ["DAGSTER_DISABLE_TELEMETRY"] = "1"
    return plain_path(folder)


@contextmanager
def keeping_event_logs_open(instance: Any, run_id: str) -> Iterator[None]:
    """Hold the event logs open. Dagster reconnects for each event, which is much faster if SQLite has them open."""
    instance.all_logs(run_id)  # creates the run's SQLite file
    folder = Path(instance.root_directory, "history", "runs")
    with ExitStack() as stack:
        for path in filter(Path.exists, [folder / "index.db", folder / f"{run_id}.db"]):
            stack.enter_context(closing(sqlite3.connect(path))).execute("pragma schema_version").fetchall()
        yield


def process_tags(run_id: str) -> dict[str, str]:
    return {PROCESS_TAG: f"{os.getpid()} {socket.gethostname()} {run_id}"}


def fail_dead_runs(instance: Any, *, is_ui_stopped: bool = False) -> None:
    """Mark killed runs as failed. Dagster would otherwise show them as running for ever, each taking a queue slot.

    A run tags itself with its process id when it starts. An untagged run counts as dead only if the UI is stopped.
    """
    import dagster as dg

    status = dg.DagsterRunStatus
    for record in instance.get_run_records(dg.RunsFilter(statuses=[status.STARTING, status.STARTED, status.CANCELING])):
        run = record.dagster_run
        process = run.tags.get(PROCESS_TAG, "").split()
        # A re-execution inherits the original run's tags, so check that the tag names this run.
        is_named = process[2:] == [run.run_id]
        if _has_died(int(process[0]), process[1], record.update_timestamp.timestamp()) if is_named else is_ui_stopped:
            if run.status == status.CANCELING:
                instance.report_run_canceled(run)
            else:
                instance.report_run_failed(run, "Its process was stopped before the run finished.")


def _has_died(process_id: int, host: str, last_seen: float) -> bool:
    import psutil

    if host != socket.gethostname():
        return False
    try:
        process = psutil.Process(process_id)
        # A process that started after the run's last update is a different one that reuses the id.
        return process.status() == psutil.STATUS_ZOMBIE or process.create_time() > last_seen + 5
    except psutil.NoSuchProcess:
        return True
