"""Recognises a file that has only grown since it was loaded, so that only its new lines are stored.

Every other export stands alone. Only versions of one file continue each other, so `remove --export` can take them all
out and harm no other export.
"""

import hashlib
from dataclasses import dataclass
from pathlib import Path

from gputrace.home.catalog import Partition
from gputrace.sources.slurm.facts import Facts, facts_of
from gputrace.sources.slurm.stored import newest, path_of


@dataclass(frozen=True)
class Base:
    partitions: tuple[Partition, ...] = ()  # together they hold the previous version's rows; the newest is first
    lines: int = 0  # how many of the file's first lines are that version, byte for byte


def base_of(file: Path, stored_path: str, usable: list[Partition]) -> Base:
    before = newest([partition for partition in usable if path_of(partition) == stored_path])
    if before is None:
        return Base()
    older = [partition for partition in usable if partition.name in before.extends]
    if len(older) < len(before.extends) or not _starts_with(file, facts_of(before)):
        return Base()
    return Base((before, *older), facts_of(before).lines)


def _starts_with(file: Path, before: Facts) -> bool:
    """Whether the file is the earlier version, byte for byte, with more after it."""
    left = before.bytes
    if not before.lines or file.stat().st_size <= left:
        return False
    digest = hashlib.sha256()
    with file.open("rb") as stream:
        while piece := stream.read(min(left, 1 << 20)):
            digest.update(piece)
            left -= len(piece)
    return digest.hexdigest() in before.sha256.values()
