"""What a run has changed in the lake and not yet published. Its steps hand work to each other through this file.

Only that run and its re-executions read it, so an input that failed or was interrupted stays out of other builds.
"""

from dataclasses import asdict, dataclass, field, replace
from pathlib import Path

from gputrace.home.catalog import Catalog, Partition
from gputrace.home.layout import Home, read_json, write_json


@dataclass
class Pending:
    path: Path
    added: list[Partition] = field(default_factory=list)
    dropped: list[tuple[str, str]] = field(default_factory=list)  # source and partition name
    wants_studies: bool = False

    @classmethod
    def load(cls, home: Home, run_id: str) -> "Pending":
        path = home.root / "pending" / f"{run_id}.json"
        value = read_json(path) or {"added": [], "dropped": []}
        added, dropped = [*map(Partition.from_json, value["added"])], [*map(tuple, value["dropped"])]
        return cls(path, added, dropped, value.get("wants_studies", False))

    def save(self) -> None:
        if self.added or self.dropped or self.wants_studies:
            changes = {"added": [*map(asdict, self.added)], "dropped": self.dropped}
            write_json(self.path, changes | {"wants_studies": self.wants_studies})
        else:
            self.delete()

    def delete(self) -> None:
        self.path.unlink(missing_ok=True)

    def applied_to(self, catalog: Catalog) -> Catalog:
        kept = {key: partition for key, partition in catalog.partitions.items() if key not in self.dropped}
        return replace(catalog, partitions=kept | {partition.key: partition for partition in self.added})
