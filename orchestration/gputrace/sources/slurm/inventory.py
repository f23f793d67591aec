"""Reads the output of `scontrol show nodes`, with or without --oneliner, and tells on which day it was taken."""

import re
from contextlib import suppress
from datetime import UTC, date, datetime
from pathlib import Path
from typing import NamedTuple

from gputrace.errors import GputraceError
from gputrace.home.pulls import now
from gputrace.project import fingerprint
from gputrace.sources.slurm.saved_output import SavedOutput

CURE = "Save the output of `scontrol show nodes`, without --json or --yaml."


class Node(NamedTuple):
    line: int
    node: str
    gres: str | None
    cpus: int | None
    real_memory: int | None
    partitions: str | None
    problem: str | None  # why it is rejected


def read_nodes(path: Path) -> list[Node]:
    records = SavedOutput(path, CURE).records("NodeName")
    if any("[" in settings["nodename"] or settings["nodename"].upper() == "DEFAULT" for settings in records.values()):
        raise GputraceError(f"{path} names ranges of nodes, as slurm.conf does. {CURE}")
    # A file that was cut short ends in a node that lacks a setting which all the others have.
    *others, last = records.values()
    is_cut = bool(others) and "realmemory" not in last and all("realmemory" in node for node in others)
    return [_node(line, settings, is_cut=is_cut and settings is last) for line, settings in records.items()]


def digest_of(nodes: list[Node]) -> str:
    """The nodes' load and state change all the time, and do not make a new inventory."""
    return fingerprint(sorted(repr(node[1:]) for node in nodes))


def day_taken(path: Path) -> tuple[date, str]:
    """Return the day, and where it comes from. scontrol prints no date of its own."""
    if found := re.search(r"(?<!\d)20\d\d-?\d\d-?\d\d(?!\d)", path.name):
        with suppress(ValueError):
            return date.fromisoformat(found[0]), "the date in its name"
    written = datetime.fromtimestamp(path.stat().st_mtime, UTC).date()
    return min(written, now().date()), "the day on which it was written"


def _node(line: int, settings: dict[str, str], *, is_cut: bool) -> Node:
    numbers = {name: settings[name.lower()] for name in ("CPUTot", "RealMemory") if name.lower() in settings}
    unreadable = [name for name, text in numbers.items() if not re.fullmatch("[0-9]{1,9}", text)]
    problem = None
    if not settings["nodename"]:
        problem = "NodeName has no value"
    elif is_cut or not settings.get("gres"):
        problem = "the node has no Gres or RealMemory, so its record is cut short"
    elif unreadable:
        problem = f"{unreadable[0]} is not a whole number"
    cpus, memory = (
        int(numbers[name]) if name in numbers and not problem else None for name in ("CPUTot", "RealMemory")
    )
    return Node(line, settings["nodename"], settings.get("gres"), cpus, memory, settings.get("partitions"), problem)
