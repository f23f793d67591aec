"""How the last build ended, for `status` and the quality page."""

from datetime import UTC, datetime
from typing import Any

from gputrace.home.layout import Home, read_disposable, write_json


def last_build(home: Home) -> dict[str, Any]:
    """`status` (published or failed), `finished_at`, `seconds`; after a failure also `error` and `checks`.

    Empty where there is no record.
    """
    return read_disposable(home.root / "last_build.json")


def record_build(home: Home, status: str, seconds: float, **more: Any) -> None:
    finished_at = f"{datetime.now(UTC):%Y-%m-%d %H:%M:%S}"
    record = {"status": status, "finished_at": finished_at, "seconds": round(seconds, 1), **more}
    write_json(home.root / "last_build.json", record)
