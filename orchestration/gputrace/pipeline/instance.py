"""Dagster's state, kept in the home."""

import os
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from gputrace.home.layout import Home, read_json, write_json

SETTINGS = {
    "telemetry": {"enabled": False},
    "nux": {"enabled": False},
    # Capturing a step's output starts four processes for it. Our progress lines go to the run's events instead.
    "compute_logs": {"module": "dagster._core.storage.noop_compute_log_manager", "class": "NoOpComputeLogManager"},
    "python_logs": {"managed_python_loggers": ["gputrace.progress"]},
}
# On every run that has held the home's lock.
PROCESS_TAG = "gputrace/process"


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
    folder = home.root / "dagster"
    if not (folder / "dagster.yaml").exists():
        write_json(folder / "dagster.yaml", SETTINGS)  # JSON is YAML too
    os.environ["DAGSTER_DISABLE_TELEMETRY"] = "1"
    return folder


def fail_dead_runs(instance: Any) -> None:
    """A killed run would stay "started" for ever, and fill the queue's places. Call with the home's lock held."""
    import dagster as dg
    import psutil

    for run in instance.get_runs(dg.RunsFilter(statuses=[dg.DagsterRunStatus.STARTED])):
        if PROCESS_TAG in run.tags and not psutil.pid_exists(int(run.tags[PROCESS_TAG])):
            instance.report_run_failed(run, "Its process was killed. The next build cleaned up after it.")
