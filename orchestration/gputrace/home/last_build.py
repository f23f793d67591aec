"""How the last build ended, for `status` and the quality page.

A full disk may refuse the record of the very failure that it causes. So an empty file is kept in reserve, and renaming
it, which takes no room, stands for that record.
"""

from contextlib import suppress
from datetime import UTC, datetime
from typing import Any

from gputrace.errors import DISK_IS_FULL
from gputrace.home.layout import Home, read_disposable, write_json

RECORD, RESERVE, UNRECORDED = "last_build.json", ".last_build.reserve", ".last_build.failed"


def last_build(home: Home) -> dict[str, Any]:
    """`status` (published or failed), `finished_at`, `seconds`; after a failure also `error` and `checks`.

    Empty where there is no record.
    """
    with suppress(FileNotFoundError):
        failed_at = datetime.fromtimestamp((home.root / UNRECORDED).stat().st_mtime, UTC)
        return _record("failed", failed_at, 0) | {"error": DISK_IS_FULL, "checks": []}
    return read_disposable(home.root / RECORD)


def record_build(home: Home, status: str, seconds: float, **more: Any) -> None:
    try:
        write_json(home.root / RECORD, _record(status, datetime.now(UTC), seconds) | more)
    except OSError:
        with suppress(FileNotFoundError):
            (home.root / RESERVE).replace(home.root / UNRECORDED)
        (home.root / UNRECORDED).touch()
        raise
    (home.root / UNRECORDED).unlink(missing_ok=True)


def reserve_record(home: Home) -> None:
    with suppress(OSError):
        (home.root / RESERVE).touch()


def _record(status: str, finished_at: datetime, seconds: float) -> dict[str, Any]:
    return {"status": status, "finished_at": f"{finished_at:%Y-%m-%d %H:%M:%S}", "seconds": round(seconds, 1)}
