"""Calm progress on standard error, and sizes in words."""

import logging
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

log = logging.getLogger("gputrace")


def say(message: str) -> None:
    """One line for the user, also kept in the build log."""
    logging.getLogger(__name__).info(message)
    print(message, file=sys.stderr, flush=True)


def warn(message: str) -> None:
    say(f"warning: {message}")


def size_text(size: float) -> str:
    for unit in ("bytes", "kB", "MB", "GB"):
        if size < 1000:
            return f"{size:.0f} {unit}" if unit == "bytes" or size >= 100 else f"{size:.1f} {unit}"
        size /= 1000
    return f"{size:.2f} TB"


def count_text(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


@contextmanager
def byte_progress(label: str, total: int | None, done: int = 0) -> Iterator[Callable[[int], None]]:
    """Yield a thread-safe `advance(bytes)`: a bar on a terminal, else a line for each quarter of a large total."""
    if sys.stderr.isatty():
        from rich import progress
        from rich.console import Console

        columns = (
            progress.TextColumn("{task.description}", markup=False),
            progress.BarColumn(),
            progress.DownloadColumn(),
            progress.TransferSpeedColumn(),
            progress.TimeRemainingColumn(),
        )
        with progress.Progress(*columns, console=Console(stderr=True), transient=True) as bar:
            task = bar.add_task(f"  {label}", total=total, completed=done)
            yield lambda size: bar.advance(task, size)
        return
    lock = threading.Lock()

    def advance(size: int) -> None:
        nonlocal done
        with lock:
            before, done = done, done + size
            if total and total > 100_000_000 and 4 * before // total < 4 * done // total:
                say(f"  {label}: {size_text(done)} of {size_text(total)}")

    yield advance
