"""The partitions that the user took out. A refresh would otherwise find their files and load them again."""

from collections.abc import Iterable

from gputrace.home.layout import Home, read_disposable, write_json


def removed_names(home: Home, source: str) -> set[str]:
    return set(read_disposable(home.root / "removed.json").get(source, []))


def set_removed_names(home: Home, source: str, names: Iterable[str]) -> None:
    path = home.root / "removed.json"
    removed = {key: value for key, value in (read_disposable(path) | {source: sorted(names)}).items() if value}
    if removed:
        write_json(path, removed)
    else:
        path.unlink(missing_ok=True)
