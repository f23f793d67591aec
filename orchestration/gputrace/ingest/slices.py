"""Slices: the pieces in which the warehouse's tables are built and replaced. See docs/extending.md."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from datetime import date
from typing import Literal, NamedTuple

ALL = "all"  # stands for every source, or for all of one source's rows
# No two days hold readings of the same hour. Two shards may.
Kind = Literal["source", "day", "shard", "job_group"]


class Slice(NamedTuple):
    """One source's rows in a table, or those of one of its days, shards or groups of job ids."""

    source: str
    name: str = ALL  # as the column `source_partition` has it, such as day-2026-03-01
    kind: Kind = "source"
    key: str = ""  # such as 2026-03-01 or 109

    @property
    def id(self) -> tuple[str, str]:
        """How the warehouse records it."""
        return self.source, self.name

    @property
    def day(self) -> date | None:
        """None unless it is a day of the calendar. Alibaba only numbers its days."""
        if self.kind == "day" and self.key.count("-") == 2:
            return date.fromisoformat(self.key)
        return None


@dataclass(frozen=True)
class Reach:
    """The slices that must be built again when one lake partition is added, replaced or removed."""

    fills: tuple[Slice, ...] = ()  # it has rows in these
    outdates: tuple[Slice, ...] = ()  # these are computed from its rows, though they hold none of them
    outdates_days_from: date | None = None  # and so is every day of its cluster from this one on


@dataclass(frozen=True)
class Slicing:
    """How one source's partitions divide into slices. The default is one slice for the whole source."""

    # For each word that a model may have as its `slice_by`, the kind of slice that the model is then built in.
    kinds: Mapping[str, Kind] = field(default_factory=dict)
    # By partition name. A partition that is not listed, such as an inventory, is read by every slice.
    reach: Mapping[str, Reach] = field(default_factory=dict)
    # For a raw table that is `sliced_by_row`: from its name and each table's scan, SQL that adds `source_partition`.
    label_rows: Callable[[str, Mapping[str, str]], str] | None = None

    @property
    def slices(self) -> dict[str, Slice]:
        """Those that have rows, by name."""
        return {piece.name: piece for reach in self.reach.values() for piece in reach.fills}
