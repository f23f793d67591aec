"""Runs suites in a second process, so that GX's seconds of importing pass on another core.

Only one process can open the draft, so that process sends each of its queries back here.
"""

import gc
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from multiprocessing import Pipe
from multiprocessing.connection import Connection
from typing import Any

import duckdb

from gputrace.checks.results import CheckResult
from gputrace.checks.suites import Suite
from gputrace.errors import GputraceError

_pipes: list[Connection] = []  # to the process, while there is one


@contextmanager
def gx_started() -> Iterator[None]:
    """Inside this block `run_suite` uses the second process. It must then be called from one thread only."""
    if _has_gx() or os.name != "posix":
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
                env=os.environ | {"TMPDIR": folder},  # so that killing it leaves no files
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


def run_suite(
    connection: duckdb.DuckDBPyConnection,
    query: str,
    suite: Suite,
    shown_as: tuple[str, str] | None = None,
    **place: str,
) -> list[CheckResult]:
    """The same as `gx.run_suite`, which it calls in this process or in the second."""
    if _has_gx() or not _pipes:
        from gputrace.checks import gx

        return gx.run_suite(connection, query, suite, shown_as, **place)
    pipe = _pipes[-1]
    try:
        pipe.send((query, suite, shown_as, place))
        while isinstance(message := pipe.recv(), tuple):
            pipe.send(_answer(connection, *message))
    except (EOFError, ConnectionError) as error:
        raise GputraceError(
            "The process that runs Great Expectations has stopped, perhaps for lack of memory. Run the build again."
        ) from error
    if isinstance(message, Exception):
        raise message
    return message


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
    """As much of a DuckDB connection as `gx.run_suite` uses."""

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
    from gputrace.checks import gx

    gc.freeze()
    gc.enable()
    connection: Any = _RemoteConnection(pipe)
    while True:
        query, suite, shown_as, place = pipe.recv()
        try:
            pipe.send(gx.run_suite(connection, query, suite, shown_as, **place))
        except Exception as error:
            pipe.send(error)


if __name__ == "__main__":
    with suppress(EOFError, ConnectionError):  # the build has ended
        _serve(Connection(int(sys.argv[1])))
