"""The build log."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from gputrace.home.layout import Home
from gputrace.home.permissions import narrow_like
from gputrace.progress import log


@contextmanager
def logging_to_file(home: Home) -> Iterator[None]:
    """The libraries' logs go to one file, which starts afresh when it grows large."""
    try:
        handler = _open_log(home)
    except OSError:  # on a full disk, the build goes on to fail with an error of its own
        handler = logging.NullHandler()
    handler.setFormatter(logging.Formatter("%(asctime)s %(name)s %(message)s"))
    logging.raiseExceptions = False  # on a full disk, the build's own error is the one to show
    log.setLevel(logging.INFO)
    # Importing GX adds a handler that prints.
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
