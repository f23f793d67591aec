"""Which partitions a request covers.

The lake may be the only copy, so a partition is named by its cluster and its files' content, and is only ever replaced
by another reading of the same bytes. Where inputs overlap, the models choose, and `revision` tells them which is newer.
"""

import re
import zoneinfo
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from gputrace.errors import GputraceError, UsageError
from gputrace.files import origin
from gputrace.files.hashes import content_hashes
from gputrace.home.catalog import Partition
from gputrace.home.layout import Home
from gputrace.ingest.source import Request, Task
from gputrace.progress import count_text, say, warn
from gputrace.project import fingerprint
from gputrace.sources.slurm import files
from gputrace.sources.slurm.salt import ensure_salt

SACCT, CAPACITY, GPU_LOGS = "sacct", "capacity", "nvidia_smi"  # the raw tables; a partition holds one
LOGS_IN_A_PARTITION = 2000


@dataclass(frozen=True)
class Payload:
    table: str
    inputs: list[Any]  # paths, or one remote file
    facts: dict[str, Any]
    warnings: list[str] = field(default_factory=list)


def zone_of(partition: Partition) -> str:
    return partition.options.get("timezone", "UTC")


def newest(partitions: list[Partition]) -> Partition | None:
    return max(partitions, key=lambda partition: partition.facts["revision"], default=None)


def of_cluster(partitions: list[Partition], cluster: str, table: str) -> list[Partition]:
    return [p for p in partitions if p.options["cluster"] == cluster and table in p.tables]


class Planner:
    def __init__(self, request: Request, home: Home, held: list[Partition]) -> None:
        self.request, self.home, self.held = request, home, held
        self.cluster = _cluster_name(request.options.get("cluster"))
        spellings = {p.options["cluster"].casefold(): p.options["cluster"] for p in held}
        self.cluster = spellings.get(self.cluster.casefold(), self.cluster)
        self.zone = _zone_name(request.options.get("timezone", "UTC"))
        self.revision = max((partition.facts["revision"] for partition in held), default=0)
        self.refreshed = [partition for partition in held if partition.name in (request.only or ())]
        self.is_hashed = self._settle_hashing()

    def tasks(self) -> list[Task]:
        paths = {SACCT: self.request.origin}
        paths |= {CAPACITY: self.request.options.get("capacity"), GPU_LOGS: self.request.options.get("gpu_logs")}
        if self.refreshed:
            # Each partition remembers its own file or folder as its origin.
            paths = {table: self.request.origin for partition in self.refreshed for table in partition.tables}
        elif self.request.origin is None:
            self._follow_the_exports()
        planners = {SACCT: self._exports, CAPACITY: self._capacity, GPU_LOGS: self._gpu_logs}
        return [task for table, path in paths.items() if path for task in planners[table](path)]

    def _settle_hashing(self) -> bool:
        """Once a cluster's names are hashed, they always are."""
        own = [partition for partition in self.held if partition.options["cluster"] == self.cluster]
        is_hashed = any(given.get("hash_users") for given in (self.request.options, *(p.options for p in own)))
        if is_hashed and any(not export.options.get("hash_users") for export in self._held(SACCT)):
            raise UsageError(
                f"{self.home.root} already holds the user names of {self.cluster} in the clear, in its lake and its "
                "run history. Load the exports with --hash-users into a new --home, then delete this one."
            )
        return is_hashed

    def _follow_the_exports(self) -> None:
        """A capacity file or logs alone belong to a cluster that is held."""
        if not (latest := newest(self._held(SACCT))):
            clusters = ", ".join(sorted({partition.options["cluster"] for partition in self.held})) or "none"
            raise UsageError(
                f"There is no export of {self.cluster} in the home (its clusters: {clusters}). Give one to --from."
            )
        if "timezone" not in self.request.options and zone_of(latest) != "UTC":
            self.zone = zone_of(latest)
            say(f"slurm: times are read in {self.zone}, as in the latest export of {self.cluster}.")

    def _exports(self, place: str) -> list[Task]:
        found: dict[str, Any]
        if Request(place).is_remote:
            from gputrace.files.remote import probe

            if self.is_hashed:
                raise UsageError("A download would put clear names in the home. Save the export and give its path.")
            remote = probe(place)
            found = {fingerprint(remote.url, remote.size, remote.version): remote}
        else:
            path = _existing(place, "--from")
            paths = files.exports_in(path) if path.is_dir() else [path]
            if not paths:
                raise GputraceError(f"{path} holds no file with sacct's header line. Give an export to --from.")
            found = dict(zip(content_hashes(paths, self.home), paths, strict=True))
        used = {partition.facts["salt"] for partition in self.held if partition.facts.get("salt")}
        facts = {"salt": ensure_salt(self.home, used)} if self.is_hashed else {}
        # Leaving out the flag must not move an export that is already loaded to UTC.
        names = {self._name(SACCT, digest) for digest in found}
        if "timezone" not in self.request.options and (same := newest([p for p in self.held if p.name in names])):
            self.zone = zone_of(same)
        tasks = []
        for digest, file in found.items():
            name = self._name(SACCT, digest)
            others = {zone_of(export) for export in self._held(SACCT) if export.name != name} - {self.zone}
            warnings = [
                f"This export is read in {self.zone}, and another of {self.cluster} in {zone}. "
                "If one is wrong, load it again with the right --timezone."
                for zone in sorted(others)
            ]
            if self._may_load(name, SACCT):
                tasks.append(self._task(name, place, Payload(SACCT, [file], facts, warnings)))
        return tasks

    def _capacity(self, place: str) -> list[Task]:
        path = _existing(place, "--capacity")
        if path.is_dir():
            raise UsageError(f"{path} is a folder. --capacity takes a CSV file with the columns date and gpus.")
        name = self._name(CAPACITY, content_hashes([path], self.home))
        # Going back to an earlier file makes it the newest again.
        latest = newest([p for p in self.refreshed or self._held(CAPACITY) if CAPACITY in p.tables])
        is_newest = latest is not None and latest.name == name
        task = self._task(name, place, Payload(CAPACITY, [path], {}), renew=not is_newest)
        return [task] if self._may_load(name, CAPACITY) else []

    def _gpu_logs(self, place: str) -> list[Task]:
        """A partition is a batch of files. Those that are new or have grown make a further one."""
        path = _existing(place, "--gpu-logs")
        listed = origin.walk(path) if path.is_dir() else [path]
        logs = [file for file in listed if files.job_and_node(file)]
        if not logs:
            raise GputraceError(f"{path} has no file named <job id>-<node>.csv, such as 1234-gpu01.csv. Rename them.")
        strays = [f for f in listed if not files.job_and_node(f) and origin.stem_of(f.name) != origin.SYNTHETIC_MARK]
        if strays and not self.refreshed:
            warn(f"slurm: passing over {count_text(len(strays), 'file')} not named <job id>-<node>.csv: {strays[0]}")
        digests = zip(logs, content_hashes(logs, self.home), strict=True)
        present = {fingerprint(files.job_and_node(log), digest)[:14]: log for log, digest in digests}

        def batch(marks: list[str]) -> Task:
            payload = Payload(GPU_LOGS, [present[mark] for mark in marks], {"logs": marks})
            return self._task(self._name(GPU_LOGS, marks), place, payload)

        tasks, covered = [], set()
        for partition in sorted(self._held(GPU_LOGS), key=lambda partition: partition.facts["revision"]):
            marks = partition.facts["logs"]
            is_whole = present.keys() >= set(marks)
            if is_whole and self._may_load(partition.name, GPU_LOGS):
                tasks.append(batch(marks))
            if is_whole or self.refreshed or zone_of(partition) == self.zone:
                covered.update(marks)
            else:
                covered.difference_update(marks)
        new = [mark for mark in present if mark not in covered]
        batches = (batch(new[at : at + LOGS_IN_A_PARTITION]) for at in range(0, len(new), LOGS_IN_A_PARTITION))
        return tasks + [task for task in batches if self._may_load(task.name, GPU_LOGS)]

    def _may_load(self, name: str, table: str) -> bool:
        """A refresh takes new content only where it is clear whose it is: people reuse one file name."""
        if not self.refreshed or any(partition.name == name for partition in self.held):
            return not self.refreshed or name in (self.request.only or ())
        sharing = [p for p in self.held if p.origin == self.refreshed[0].origin and table in p.tables]
        if len({partition.options["cluster"] for partition in sharing}) > 1:
            warn(
                f"slurm: {self.request.origin} has served several clusters, so it is not read for {self.cluster}. "
                "Load it with `gputrace build slurm` and --cluster."
            )
            return False
        return newest(sharing) in self.refreshed

    def _task(self, name: str, place: str, payload: Payload, *, renew: bool = False) -> Task:
        options = {"cluster": self.cluster} | ({} if payload.table == CAPACITY else {"timezone": self.zone})
        same = next((partition for partition in self.held if partition.name == name), None)
        if same and not renew and zone_of(same) == options.get("timezone", "UTC"):
            revision = same.facts["revision"]
        else:
            revision = self.revision = self.revision + 1
        facts = {**payload.facts, "revision": revision}
        content = fingerprint(name, options, revision, facts.get("salt"))
        request = Request(place, options | ({"hash_users": True} if self.is_hashed else {}))
        if request.is_remote:
            size = transfer = payload.inputs[0].size or 0
        else:
            size, transfer = sum(path.stat().st_size for path in payload.inputs), 0
            facts |= {"synthetic": True} if files.is_marked_synthetic(Path(place)) else {}
        payload = Payload(payload.table, payload.inputs, facts, payload.warnings)
        return Task(name, content, request, len(payload.inputs), transfer, size, payload=payload)

    def _name(self, table: str, content: object) -> str:
        slug = re.sub(r"[^a-z0-9]+", "-", self.cluster.lower())[:40].strip("-") or "cluster"
        return f"{slug}.{table}-{fingerprint(self.cluster, content)}"

    def _held(self, table: str) -> list[Partition]:
        return of_cluster(self.held, self.cluster, table)


def _cluster_name(typed: str | None) -> str:
    name = (typed or "").strip()
    if not name or not name.isprintable():
        raise UsageError("Name the cluster in one line of text, such as --cluster ours. Its exports add up under it.")
    return name


def _zone_name(typed: str) -> str:
    try:
        return zoneinfo.ZoneInfo(typed).key
    except (zoneinfo.ZoneInfoNotFoundError, ValueError, OSError):
        for name in zoneinfo.available_timezones():
            if name.lower() == typed.strip().lower():
                return name
        raise UsageError(f"--timezone takes a zone's name such as Europe/Oslo or UTC, not {typed!r}.") from None


def _existing(place: str, flag: str) -> Path:
    if not Path(place).exists():
        raise GputraceError(f"{place} does not exist. Check the path given to {flag}.")
    path = origin.existing(place)
    if path.is_file() and not path.stat().st_size:
        raise GputraceError(f"{path} is empty. Write it again.")
    return path
