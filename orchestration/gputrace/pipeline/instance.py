"""Dagster's state, kept in the home."""

import json
import os
from pathlib import Path

from gputrace.home.layout import Home

SETTINGS = {
    "telemetry": {"enabled": False},
    # Runs would only wait for the home's lock, each holding a process.
    "concurrency": {"runs": {"max_concurrent_runs": 1}},
    # A killed run must not hold that one place for ever.
    "run_monitoring": {"enabled": True},
}


def dagster_home(home: Home) -> Path:
    """Create the folder if need be. Its settings name no path, so that the home can move."""
    folder = home.root / "dagster"
    folder.mkdir(parents=True, exist_ok=True)
    if not (folder / "dagster.yaml").exists():
        (folder / "dagster.yaml").write_text(json.dumps(SETTINGS, indent=2))
    os.environ["DAGSTER_DISABLE_TELEMETRY"] = "1"
    return folder
