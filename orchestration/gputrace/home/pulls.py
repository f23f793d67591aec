"""The pulls that the user set up, and how fresh their data is. No secret is kept here.

How far a pull has got is not stored apart: it is read from the partitions, so it moves only when they are published.
"""

from collections.abc import Iterable
from dataclasses import asdict, dataclass, field, replace
from datetime import UTC, datetime, timedelta
from typing import Any

from gputrace.home.catalog import Catalog, Partition
from gputrace.home.layout import Home, read_json, write_json
from gputrace.home.site_file import Site, read_site

STALE_AFTER = timedelta(hours=36)  # a nightly pull has then missed a night


@dataclass(frozen=True)
class Pull:
    source: str
    kind: str  # sacct or prometheus
    cluster: str | None  # None until sacct has named it
    since: str
    until: str | None = None  # a pull with an end is not repeated
    options: dict[str, Any] = field(default_factory=dict)
    error: str | None = None  # why the last attempt failed

    @property
    def title(self) -> str:
        return f"{self.cluster or self.source} from {self.kind}"

    def partitions(self, held: Iterable[Partition]) -> list[Partition]:
        own = (self.source, self.kind, self.cluster)
        return [p for p in held if (p.source, p.facts.get("pulled"), p.options.get("cluster")) == own]

    def reached(self, held: Iterable[Partition]) -> datetime | None:
        """The time up to which the home has its data."""
        times = {datetime.fromisoformat(partition.facts["reaches"]) for partition in self.partitions(held)}
        return max(times - {datetime.min}, default=None)  # a day with no sample reaches nowhere


@dataclass(frozen=True)
class Freshness:
    pull: Pull
    reached: datetime | None
    is_stale: bool
    text: str

    @property
    def is_fresh(self) -> bool:
        return not (self.is_stale or self.pull.error)


def now() -> datetime:
    return datetime.now(UTC).replace(tzinfo=None, microsecond=0)


def load_pulls(home: Home, source: str | None = None) -> list[Pull]:
    entries = read_json(home.root / "pulls.json")
    if entries is None:  # the home was restored from its lake
        entries = read_json(home.lake / "pulls.json")
    pulls = (Pull(**entry) for entry in entries or [])
    return [pull for pull in pulls if source in (None, pull.source)]


def repeated_pulls(home: Home, source: str | None = None) -> list[Pull]:
    """Those that every refresh makes."""
    return [pull for pull in load_pulls(home, source) if pull.until is None]


def save_pull(home: Home, pull: Pull) -> None:
    """It replaces the cluster's earlier pull of that kind, unless that one is repeated and this one is not."""
    same = [p for p in load_pulls(home, pull.source) if p.kind == pull.kind and p.cluster in (pull.cluster, None)]
    if pull.until is None or all(earlier.until for earlier in same):
        # A later --since must not make the time before it look as if it had never been wanted.
        pull = replace(pull, since=min([pull.since, *(earlier.since for earlier in same if not earlier.until)]))
        _write(home, [*(other for other in load_pulls(home) if other not in same), pull])


def drop_pulls(home: Home, pulls: list[Pull]) -> None:
    if pulls:
        _write(home, [other for other in load_pulls(home) if other not in pulls])


def copy_pulls_into_lake(home: Home) -> None:
    if (home.root / "pulls.json").exists() and not (home.lake / "pulls.json").exists():
        _write(home, load_pulls(home))


def stale_after(site: Site, cluster: str | None) -> timedelta:
    hours = site.of(cluster).stale_after_hours
    return STALE_AFTER if hours is None else timedelta(hours=hours)


def freshness(home: Home, catalog: Catalog) -> list[Freshness]:
    """One for each repeated pull."""
    found, site = [], read_site(home)
    for pull in repeated_pulls(home):
        reached, limit = pull.reached(catalog.partitions.values()), stale_after(site, pull.cluster)
        if reached is None:
            text, is_recent = "no data has come yet", False
        else:
            age = now() - reached
            hours = age // timedelta(hours=1)
            ago = f"{age.days} days" if hours >= 48 else f"{hours} h" if hours else "under an hour"
            text, is_recent = f"the data reaches {reached:%Y-%m-%d %H:%M} UTC, {ago} ago", age < limit
        failure = f" The last pull failed: {pull.error}" if pull.error else ""
        found.append(Freshness(pull, reached, not is_recent, f"{pull.title}: {text}.{failure}"))
    return found


def _write(home: Home, pulls: list[Pull]) -> None:
    ordered = sorted(pulls, key=lambda pull: (pull.source, pull.cluster or "", pull.kind))
    for folder in (home.lake, home.root):  # a backup of the lake has them too
        write_json(folder / "pulls.json", [asdict(pull) for pull in ordered])
