"""Which folders are homes. In any other, a name such as `logs` or `.dbt` is somebody else's, and is left alone."""

import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from gputrace.errors import UsageError, is_disk_full
from gputrace.home.layout import WRITTEN, Home, read_disposable
from gputrace.project import FINGERPRINT_GLOB

# Any of these files, with these keys, shows that gputrace keeps the folder. A restored home may have just one.
SIGNS = {
    "home.json": {"format_version", "synthetic"},
    "catalog.json": {"partitions", "warehouse_bytes"},
    "lake/contents.json": {"format_version", "partitions"},
    "last_build.json": {"status", "finished_at", "seconds"},
    "automation.json": {"cron", "inbox_seconds"},
}
CLAIMED = (
    *WRITTEN,
    *("pulls.json", "slurm.salt", "catalog.next.json", "warehouse.duckdb.wal"),
    *(".lock", ".dbt.lock", ".ui.lock", ".reports.lock"),
)


def is_home(home: Home) -> bool:
    for name, keys in SIGNS.items():
        if (home.root / name).is_file() and keys <= read_disposable(home.root / name).keys():
            return True
    has_pulls = (home.lake / "pulls.json").is_file()
    return has_pulls or any(home.lake.glob(f"*/*/{FINGERPRINT_GLOB}/manifest.json"))


def make_home(home: Home) -> bool:
    """Make a home of the folder, or refuse. Returns whether it is a new one."""
    if is_home(home):
        return False
    check_can_be_home(home)
    home.write_stamp(synthetic=False)
    return True


def require_home(home: Home, nothing: str) -> None:
    """For a command that has no use for a new home. `nothing` finishes the sentence "so it ..."."""
    if not is_home(home):
        raise UsageError(f"{home.root} is not a gputrace home, so it {nothing}. Check --home.")


def check_can_be_home(home: Home, more_names: Iterable[str] = ()) -> None:
    paths = [*(home.root / name for name in (*CLAIMED, *more_names)), *home.downloaded_files()]
    taken = [str(path.relative_to(home.root)) for path in paths if _has_content(path)]
    # Asked last, because another build may be making the home just now.
    if taken and not is_home(home):
        raise UsageError(
            f"{home.root} is not a gputrace home, and it has its own {', '.join(sorted(taken))}, which a home would "
            f"overwrite or delete. Give --home a folder of its own, such as {home.root / 'gputrace'}."
        )


@contextmanager
def locked_home(home: Home) -> Iterator[None]:
    """Hold the lock, and make the home if need be. A command that is refused leaves a new home's folder as it was."""
    check_can_be_home(home)
    absent = [path for path in (*(home.root / n for n in CLAIMED), home.root, *home.root.parents) if not path.exists()]
    with home.lock():
        is_new = make_home(home)
        try:
            yield
        except BaseException as error:
            # A build writes to `pending` as soon as its plan is approved.
            has_begun = any(home.root.glob("lake/*/*")) or home.downloaded_files() or (home.root / "pending").exists()
            if is_new and not has_begun and not is_disk_full(error):
                _unmake(home, absent)
            raise


def _unmake(home: Home, made: list[Path]) -> None:
    # While the lock's file is there, another build waits for it.
    for path in sorted(made, key=lambda path: (path.parent != home.root, path.name == ".lock")):
        with suppress(OSError):
            if path.parent != home.root:
                path.rmdir()
            elif path.is_dir():
                shutil.rmtree(path)
            else:
                path.unlink()


def _has_content(path: Path) -> bool:
    if path.is_dir():
        return any(path.iterdir())
    return path.exists() and path.stat().st_size > 0
