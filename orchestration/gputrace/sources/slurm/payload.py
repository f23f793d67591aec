"""What planning hands to the reader of a partition."""

from dataclasses import dataclass, field
from typing import Any

from gputrace.home.catalog import Partition
from gputrace.sources.slurm.facts import Facts
from gputrace.sources.slurm.versions import Base


@dataclass(frozen=True)
class ZoneChecks:
    """The checks by which an export's reader finds out that it was given the wrong time zone."""

    # Its times must state their UTC offset, because no zone was given and the cluster's last export was not in UTC.
    needs_offsets: bool = False
    # The stored exports to compare its jobs' times with. None if it has been compared before.
    others: list[Partition] | None = None
    # The exports that the same build reads before it, which are compared too: each task's content, by its name.
    loaded_with: dict[str, str] = field(default_factory=dict)
    is_correction: bool = False  # the home already has this export, read in another zone


@dataclass(frozen=True)
class Payload:
    table: str
    inputs: list[Any]  # paths, or one remote file
    facts: Facts
    warnings: list[str] = field(default_factory=list)
    base: Base = field(default_factory=Base)
    zones: ZoneChecks = field(default_factory=ZoneChecks)
    rows: list[dict[str, Any]] = field(default_factory=list)  # of a small table that planning has already read
