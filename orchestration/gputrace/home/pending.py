"""What a run will change in the warehouse. Its steps hand work to each other through this file.

Only that run and its re-executions read it. Other builds take up a user's own loads from the lake, and no others.
"""

from collections.abc import Iterable
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path

from gputrace.home.catalog import Catalog, Key, Partition
from gputrace.home.layout import Home, read_json, write_json


@dataclass
class Pending:
    path: Path
    added: list[Partition] = field(default_factory=list)  # what this run has read
    waiting: list[Partition] = field(default_factory=list)  # what earlier builds read and did not publish
    left_out: list[Key] = field(default_factory=list)  # of those two, the ones that this run does not publish
    asked: list[Key] = field(default_factory=list)  # the ones that the user asked for, unlike a refresh's
    dropped: list[Key] = field(default_factory=list)
    wants_studies: bool = False

    @classmethod
    def load(cls, home: Home, run_id: str) -> "Pending":
        path = home.root / "pending" / f"{run_id}.json"
        value = read_json(path) or {}
        added, waiting = ([*map(Partition.from_json, value.get(name, []))] for name in ("added", "waiting"))
        left_out, asked, dropped = ([*map(tuple, value.get(name, []))] for name in ("left_out", "asked", "dropped"))
        return cls(path, added, waiting, left_out, asked, dropped, value.get("wants_studies", False))

    @property
    def loads(self) -> list[Partition]:
        """Those that this run will publish."""
        return [partition for partition in (*self.waiting, *self.added) if partition.key not in self.left_out]

    def forget(self, keys: Iterable[Key]) -> list[Partition]:
        """Take out the loads of these partitions, and return them."""
        unwanted = set(keys)
        found = [partition for partition in (*self.waiting, *self.added) if partition.key in unwanted]
        self.added = [partition for partition in self.added if partition.key not in unwanted]
        self.waiting = [partition for partition in self.waiting if partition.key not in unwanted]
        self.left_out = [key for key in self.left_out if key not in unwanted]
        return found

    def save(self) -> None:
        if self.added or self.waiting or self.asked or self.dropped or self.wants_studies:
            write_json(self.path, {name: value for name, value in asdict(self).items() if name != "path"})
        else:
            self.delete()

    def delete(self) -> None:
        self.path.unlink(missing_ok=True)

    def applied_to(self, catalog: Catalog) -> Catalog:
        kept = {key: partition for key, partition in catalog.partitions.items() if key not in self.dropped}
        changed = replace(catalog, partitions=kept | {partition.key: partition for partition in self.loads})
        changed.note_removed(self.dropped)
        return changed
