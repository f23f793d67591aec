"""Calm progress on standard error, and sizes in words."""

import logging
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from typing import Any

from gputrace.errors import GputraceError
from gputrace.safe_text import printable

QUIET_SECONDS = 5

log = logging.getLogger("gputrace")
user_log = logging.getLogger(__name__)  # the lines for the user, which Dagster shows as a run's events
stopping = threading.Event()  # Ctrl-C reaches only the main thread, and this tells long work on the others


def say(message: str, level: int = logging.INFO) -> None:
    """One line for the user, also kept in the build log."""
    if log.isEnabledFor(logging.INFO):  # outside a build there is no log, and logging would print a warning again
        user_log.log(level, message)
    print(message, file=sys.stderr, flush=True)


def warn(message: str) -> None:
    say(f"warning: {message}", logging.WARNING)


def size_text(size: float) -> str:
    for unit in ("bytes", "kB", "MB", "GB"):
        if size < 1000:
            return f"{size:.0f} {unit}" if unit == "bytes" or size >= 100 else f"{size:.1f} {unit}"
        size /= 1000
    return f"{size:.2f} TB"


def time_text(seconds: float) -> str:
    if seconds < 90:
        return f"{max(1, seconds):.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 5400 else f"{seconds / 3600:.1f} h"


def count_text(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


@contextmanager
def byte_progress(label: str, total: int | None, done: int = 0) -> Iterator[Callable[[int], None]]:
    """Yield a thread-safe `advance(bytes)`: a bar on a terminal, else a line for each quarter of a large total."""
    if sys.stderr.isatty():
        from rich import progress

        with _bar(label, total, done, progress.DownloadColumn(), progress.TransferSpeedColumn()) as move:
            yield move
        return
    lock = threading.Lock()

    def advance(size: int) -> None:
        nonlocal done
        with lock:
            before, done = done, done + size
            if total and total > 100_000_000 and 4 * before // total < 4 * done // total:
                say(f"  {label}: {size_text(done)} of {size_text(total)}")

    yield advance


@contextmanager
def step_progress(label: str, total: int, unit: str = "") -> Iterator[Callable[[int], None]]:
    """Yield `advance(steps)`: a bar on a terminal, else a line now and then. It raises once `stopping` is set."""
    done, started = 0, time.monotonic()
    last_said = started
    with _bar(label, total, 0) if sys.stderr.isatty() else nullcontext() as move:

        def advance(steps: int) -> None:
            nonlocal done, last_said
            if stopping.is_set():
                raise GputraceError("The build was stopped.")
            done += steps
            if move:
                move(steps)
            # The longer the work goes on, the rarer the lines become.
            elif (now := time.monotonic()) > last_said + max(QUIET_SECONDS, (now - started) / 10) and 0 < done < total:
                so_far = f"{done:,} of {total:,} {unit}" if unit else f"{100 * done // total}% done"
                left = f", about {time_text((now - started) * (total - done) / done)} left"
                # The first few steps say little about the rest.
                say(f"  {printable(label)}, {so_far}{left * (done >= total / 20)}")
                last_said = now

        yield advance


@contextmanager
def _bar(label: str, total: int | None, done: int, *more: Any) -> Iterator[Callable[[int], None]]:
    from rich import progress
    from rich.console import Console

    name = progress.TextColumn("{task.description}", markup=False)
    columns = (name, progress.BarColumn(), *more, progress.TimeRemainingColumn())
    # Steps take very different times, so the time left is judged from all of them and not from the last few.
    with progress.Progress(*columns, console=Console(stderr=True), transient=True, speed_estimate_period=1e6) as bar:
        task = bar.add_task(f"  {printable(label)}", total=total, completed=done)
        yield lambda size: bar.advance(task, size)
