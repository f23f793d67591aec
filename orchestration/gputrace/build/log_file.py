"""The build log."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from gputrace.home.layout import Home
from gputrace.home.permissions import narrow_like
from gputrace.progress import log


@contextmanager
def logging_to_file(home: Home) -> Iterator[None]:
    """Send all logging to logs/build.log. A log over 10 MB is first renamed to build.old.log."""
    try:
        handler = _open_log(home)
    except OSError:  # the disk may be full, which the build will report more clearly
        handler = logging.NullHandler()
    handler.setFormatter(logging.Formatter("%(asctime)s %(name)s %(message)s"))
    logging.raiseExceptions = False  # on a full disk, logging's tracebacks would bury the build's error
    log.setLevel(logging.INFO)
    # Replace the root handlers, because importing Great Expectations adds one that prints to the terminal.
    others, logging.root.handlers = logging.root.handlers, [handler]
    logging.captureWarnings(True)
    try:
        yield
    finally:
        logging.root.handlers = others
        with suppress(OSError):
            handler.close()


def _open_log(home: Home) -> logging.Handler:
    home.logs.mkdir(exist_ok=True)
    path = home.logs / "build.log"
    if path.exists() and path.stat().st_size > 10_000_000:
        old = path.replace(home.logs / "build.old.log")
        path.touch()
        narrow_like(path, old)
    return logging.FileHandler(path, encoding="utf-8", errors="backslashreplace")
