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
    # Capturing a step's output starts four processes for it. Our progress lines go to the run's events instead.
    "compute_logs": {"module": "dagster._core.storage.noop_compute_log_manager", "class": "NoOpComputeLogManager"},
    "python_logs": {"managed_python_loggers": ["gputrace.progress"]},
}
PROCESS_TAG = "gputrace/process"  # the process id, the host, and the run that they belong to
ERROR_TAG = "gputrace/error"  # on a run that failed for a reason of its own, and was not interrupted


@dataclass(frozen=True)
class Automation:
    """When the daemon acts. Remembered in the home."""

    cron: str = "0 2 * * *"
    inbox_seconds: int = 30

    @classmethod
    def load(cls, home: Home) -> "Automation":
        return cls(**read_json(home.root / "automation.json") or {})

    def save(self, home: Home) -> None:
        write_json(home.root / "automation.json", asdict(self))


def dagster_home(home: Home) -> Path:
    """Create the folder if need be. Its settings name no path, so that the home can move."""
    make_home(home)
    folder = home.root / "dagster"
    if not (folder / "dagster.yaml").exists():
        write_json(folder / "dagster.yaml", SETTINGS)  # JSON is YAML too
    os.environ["DAGSTER_DISABLE_TELEMETRY"] = "1"
    return plain_path(folder)


@contextmanager
def keeping_event_logs_open(instance: Any, run_id: str) -> Iterator[None]:
    """Dagster connects to SQLite for each event, which is much quicker while another connection stays open."""
    instance.all_logs(run_id)  # this makes the run's own file
    folder = Path(instance.root_directory, "history", "runs")
    with ExitStack() as stack:
        for path in filter(Path.exists, [folder / "index.db", folder / f"{run_id}.db"]):
            stack.enter_context(closing(sqlite3.connect(path))).execute("pragma schema_version").fetchall()
        yield


def process_tags(run_id: str) -> dict[str, str]:
    return {PROCESS_TAG: f"{os.getpid()} {socket.gethostname()} {run_id}"}


def fail_dead_runs(instance: Any, *, is_ui_stopped: bool = False) -> None:
    """A killed run would spin for ever, and fill a place in the queue.

    A run names its process as it starts. One that was killed before that is known to be dead once the UI has stopped.
    """
    import dagster as dg

    status = dg.DagsterRunStatus
    for record in instance.get_run_records(dg.RunsFilter(statuses=[status.STARTING, status.STARTED, status.CANCELING])):
        run = record.dagster_run
        process = run.tags.get(PROCESS_TAG, "").split()
        # A re-execution starts with the tags of the run that it repeats.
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
        # A process that is younger than the run's last sign of life only has the same id.
        return process.status() == psutil.STATUS_ZOMBIE or process.create_time() > last_seen + 5
    except psutil.NoSuchProcess:
        return True
