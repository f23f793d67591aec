"""Keeps a home as private as the files that it is made from."""

from pathlib import Path

from gputrace.files import origin
from gputrace.home.layout import Home
from gputrace.home.permissions import denied_by
from gputrace.ingest.source import Task
from gputrace.progress import say


def keep_private(home: Home, tasks: list[Task]) -> None:
    """Call it before anything is read, since even a failed load leaves some of its rows in the logs."""
    group = (home.root / "home.json").stat().st_gid
    for place in sorted({Path(str(task.request.origin)) for task in tasks if not task.request.is_remote}):
        if not place.is_absolute():  # a pipe or a command
            continue
        mask = denied_by(origin.walk(place) if place.is_dir() else [place], group)
        if mask & ~home.denied_bits:
            home.deny(mask)
            say(f"Not everyone may read {place}, so the home's files are now as private.")
