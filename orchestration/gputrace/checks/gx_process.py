"""Runs GX in a second process, so that the seconds of importing it pass on another core.

Only one process can open the draft, so the second sends each of its queries back to the first.
"""

import gc
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from importlib import import_module
from multiprocessing import Pipe
from multiprocessing.connection import Connection
from pkgutil import resolve_name
from typing import Any

import duckdb

from gputrace.errors import GputraceError
from gputrace.home.budget import Budget

_pipes: list[Connection] = []  # to the process, while there is one


@contextmanager
def gx_started(budget: Budget) -> Iterator[None]:
    """Inside this block `call_gx` uses the second process. It must then be called from one thread only."""
    if _has_gx() or budget.threads == 1 or os.name != "posix":
        yield
        return
    ours, theirs = Pipe()
    with ours, tempfile.TemporaryDirectory(prefix="gputrace-") as folder:
        with theirs:
            process = subprocess.Popen(
                [sys.executable, "-P", "-m", __name__, str(theirs.fileno())],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                # Its temporary folder is ours, so killing it leaves no files.
                env=os.environ | {"TMPDIR": folder, "PYTHONPATH": os.pathsep.join(sys.path)},
                pass_fds=[theirs.fileno()],
                start_new_session=True,  # Ctrl-C is for this process to handle
            )
        _pipes.append(ours)
        try:
            yield
        finally:
            _pipes.remove(ours)
            process.kill()
            process.wait()


def call_gx(name: str, connection: duckdb.DuckDBPyConnection, *arguments: Any, **named: Any) -> Any:
    """Call the function `module:name`, whose module imports GX, in this process or in the second."""
    if _has_gx() or not _pipes:
        return resolve_name(name)(connection, *arguments, **named)
    pipe = _pipes[-1]
    try:
        pipe.send((name, arguments, named))
        while isinstance(message := pipe.recv(), tuple):  # a query and its parameters
            pipe.send(_answer(connection, *message))
    except (EOFError, ConnectionError) as error:
        raise GputraceError(
            "The process that runs Great Expectations has stopped, perhaps for lack of memory. Try again."
        ) from error
    if isinstance(message, Exception):
        raise message
    return message


run_suite = partial(call_gx, "gputrace.checks.gx:run_suite")


def _has_gx() -> bool:
    """If a source's package has imported GX, it may have added expectations that only this process knows."""
    return "great_expectations" in sys.modules


def _answer(connection: duckdb.DuckDBPyConnection, sql: str, parameters: Any) -> Any:
    try:
        rows = connection.execute(sql, parameters).fetchall()
    except duckdb.Error as error:
        return error
    return rows, [(name, str(kind), *rest) for name, kind, *rest in connection.description or []]


class _RemoteConnection:
    """As much of a DuckDB connection as the functions that use GX need."""

    def __init__(self, pipe: Connection) -> None:
        self.pipe = pipe

    def execute(self, sql: str, parameters: Any = ()) -> "_RemoteConnection":
        self.pipe.send((sql, parameters))
        if isinstance(answer := self.pipe.recv(), Exception):
            raise answer
        self.rows, self.description = answer
        return self

    def fetchall(self) -> list[Any]:
        return self.rows


def _serve(pipe: Connection) -> None:
    gc.disable()  # the import makes millions of objects that never die
    with suppress(Exception):  # the first call fails in the same way, and reports it
        import_module("gputrace.checks.gx")
    gc.freeze()
    gc.enable()
    while True:
        name, arguments, named = pipe.recv()
        try:
            pipe.send(resolve_name(name)(_RemoteConnection(pipe), *arguments, **named))
        except Exception as error:
            pipe.send(error)


if __name__ == "__main__":
    with suppress(EOFError, ConnectionError):  # the build has ended
        _serve(Connection(int(sys.argv[1])))
