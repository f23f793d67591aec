"""Reads the output of `scontrol show nodes`, with or without --oneliner, and tells on which day it was taken."""

import re
from contextlib import suppress
from datetime import UTC, date, datetime
from pathlib import Path
from typing import NamedTuple

from gputrace.errors import GputraceError
from gputrace.files import origin
from gputrace.home.pulls import now
from gputrace.ingest.text.decoding import decoded
from gputrace.project import fingerprint

LARGEST_FILE_BYTES = 100_000_000  # about 100,000 nodes
CURE = "Save the output of `scontrol show nodes`, without --json or --yaml."
_NODE_START = re.compile(r"[\s\"]*NodeName=", re.IGNORECASE)
_FREE_TEXT = re.compile(r"\s(?:Reason|Comment|Extra)=.*", re.IGNORECASE)
_SETTING = re.compile(r"(?<![^\s\"])(\w+)=([^\s\"]*)")


class Node(NamedTuple):
    line: int
    node: str
    gres: str | None
    cpus: int | None
    real_memory: int | None
    partitions: str | None
    problem: str | None  # why it is rejected


def read_nodes(path: Path) -> list[Node]:
    with origin.file_member(path).open() as stream:
        data = stream.read(LARGEST_FILE_BYTES + 1)
    if len(data) > LARGEST_FILE_BYTES:
        raise GputraceError(f"{path} is over the limit of {LARGEST_FILE_BYTES // 10**6} MB. {CURE}")
    records: dict[int, dict[str, str]] = {}  # each node's settings, by its first line
    settings: dict[str, str] = {}
    for number, line in enumerate("".join(decoded([data], str(path))).splitlines(), 1):
        if _NODE_START.match(line):
            settings = records[number] = {}
        for name, value in _SETTING.findall(_FREE_TEXT.sub("", f" {line}")):
            settings.setdefault(name.lower(), value)
    if not records:
        raise GputraceError(f"{path} has no line that begins with NodeName=. {CURE}")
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
