"""File locks, which the operating system frees when their holder dies."""

import errno
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from gputrace.errors import GputraceError
from gputrace.progress import say

NO_LOCKS = (errno.ENOLCK, errno.ENOSYS, errno.EOPNOTSUPP)


@contextmanager
def locked(path: Path, *, while_waiting: str = "", if_taken: GputraceError | None = None) -> Iterator[None]:
    """Hold the lock. If another process has it, raise `if_taken`, or else say `while_waiting` and wait."""
    import filelock

    # The library's stand-in for a lock would stay behind after a kill, and block every later build.
    lock = filelock.FileLock(path, thread_local=False, fallback_to_soft=False)
    try:
        held = lock.acquire(timeout=0)
    except filelock.Timeout:
        if if_taken:
            raise if_taken from None
        if while_waiting:
            say(while_waiting)
        held = lock.acquire()
    except OSError as error:
        if error.errno in NO_LOCKS:
            raise no_locks(path.parent, str(error.strerror)) from error
        raise
    with held:
        yield


def no_locks(folder: Path, cause: str) -> GputraceError:
    return GputraceError(
        f"The file system of {folder} has no working file locks ({cause}), and gputrace needs them. Use a local disk, "
        "or mount Lustre with `flock` or NFS with locking. docs/operating.md says what a home needs."
    )
