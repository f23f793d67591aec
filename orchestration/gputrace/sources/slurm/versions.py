"""A file that was loaded before and has changed since. Its new version stores only the rows that are new.

Only versions of one file build on each other, so `remove --export` can take them all out and harm no other export.
"""

import hashlib
from dataclasses import dataclass
from pathlib import Path

from gputrace.home.catalog import Partition
from gputrace.sources.slurm.held import newest, path_of


@dataclass(frozen=True)
class Base:
    partitions: tuple[Partition, ...] = ()  # they hold the rows of the version before
    lines: int = 0  # how many of the file's first lines are that version, byte for byte


def base_of(file: Path, stored_path: str, usable: list[Partition]) -> Base:
    before = newest([partition for partition in usable if path_of(partition) == stored_path])
    if before is None:
        return Base()
    older = [partition for partition in usable if partition.name in before.facts.get("extends", [])]
    is_whole = len(older) == len(before.facts.get("extends", []))
    return Base((before, *older), before.facts["lines"] if is_whole and _starts_with(file, before) else 0)


def _starts_with(file: Path, before: Partition) -> bool:
    """`lines` is recorded only for plain text whose last line was whole."""
    if "lines" not in before.facts or file.stat().st_size <= (left := before.facts["bytes"]):
        return False
    digest = hashlib.sha256()
    with file.open("rb") as stream:
        while piece := stream.read(min(left, 1 << 20)):
            digest.update(piece)
            left -= len(piece)
    return digest.hexdigest() in before.facts["sha256"].values()
