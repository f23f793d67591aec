"""Decides which partitions a request loads.

The lake may be the only copy, so a partition is named by its cluster and its files' content, and is only ever replaced
by another reading of the same bytes. Where inputs overlap, the models choose, and `revision` tells them which is newer.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from gputrace.errors import GputraceError, UsageError
from gputrace.files import origin
from gputrace.files.checksums import find_damage
from gputrace.files.hashes import content_hashes
from gputrace.home.catalog import Partition
from gputrace.home.layout import Home
from gputrace.ingest.clusters import cluster_name, cluster_slug
from gputrace.ingest.source import Request, Task, flag_of
from gputrace.progress import count_text, say, warn
from gputrace.project import fingerprint
from gputrace.sources.slurm import files
from gputrace.sources.slurm.exports import Export, existing, find_exports, stated_clusters, stored_path
from gputrace.sources.slurm.facts import Facts, facts_of
from gputrace.sources.slurm.inventory import day_taken, digest_of, read_nodes
from gputrace.sources.slurm.payload import Payload, ZoneChecks
from gputrace.sources.slurm.salt import ensure_salt
from gputrace.sources.slurm.scheduler.kinds import KINDS
from gputrace.sources.slurm.scheduler.planning import plan_file
from gputrace.sources.slurm.stored import (
    CAPACITY,
    GPU_LOGS,
    HOST_MAP,
    INVENTORY,
    SACCT,
    SIDE_INPUTS,
    WITH_NAMES,
    inventories,
    last_zone,
    name_given_to,
    newest,
    of_cluster,
    zone_of,
)
from gputrace.sources.slurm.versions import Base, base_of
from gputrace.window import parse_time
from gputrace.zones import zone_name

LOGS_IN_A_PARTITION = 2000


def plan_tasks(request: Request, home: Home, stored: list[Partition]) -> list[Task]:
    refreshed = [partition for partition in stored if partition.name in (request.only or ())]
    has_exports = any(SACCT in p.tables for p in refreshed) if refreshed else request.origin is not None
    exports = find_exports(request, home, stored) if has_exports else []
    # A refresh splits the file by its Cluster column only if the original load did.
    if (latest := newest(refreshed)) and not facts_of(latest).clusters:
        return Planner(request, home, stored).tasks(exports)
    if not refreshed and ("cluster" in request.options or not has_exports or request.is_remote):
        return Planner(request, home, stored).tasks(exports)
    by_cluster: dict[str, list[Export]] = {}
    for export in exports:
        stated = stated_clusters(export, request, stored)
        names = [name_given_to(cluster, stored) for cluster in stated]
        for cluster, name in zip(stated, names, strict=True):
            own = Export(export.file, replace(export.facts, clusters=stated, stated_cluster=cluster))
            by_cluster.setdefault(name if names.count(name) == 1 else cluster, []).append(own)
    if len(by_cluster) != 1 and (sides := request.options.keys() & SIDE_INPUTS.values()):
        raise UsageError(f"{flag_of(min(sides))} is for one cluster. Load it later, with --cluster.")
    tasks = []
    for name, own_exports in by_cluster.items():
        # A refresh covers one cluster, and also loads any cluster that is new in the file.
        if not refreshed or name == request.options["cluster"] or not of_cluster(stored, name, SACCT):
            named = replace(request, options=request.options | {"cluster": name})
            tasks += Planner(named, home, stored).tasks(own_exports)
    return tasks


class Planner:
    def __init__(self, request: Request, home: Home, stored: list[Partition]) -> None:
        self.request, self.home, self.stored = request, home, stored
        self.cluster = cluster_name(request.options.get("cluster"), stored)
        self.zone = zone_name(request.options.get("timezone", "UTC"))
        self.revision = max((facts_of(partition).revision for partition in stored), default=0)
        self.refreshed = [partition for partition in stored if partition.name in (request.only or ())]
        self.by_name = {partition.name: partition for partition in stored}
        self.is_hashed = self._settle_hashing()
        self.exports: list[Task] = []  # those that the same command loads

    def tasks(self, exports: list[Export]) -> list[Task]:
        if not self.refreshed and self.request.origin is None:
            self._follow_the_exports()
        self.exports = self._exports(exports)
        return self.exports + self.side_tasks()

    def side_tasks(self) -> list[Task]:
        """Plan the inputs other than exports."""
        paths = {table: self.request.options.get(option) for table, option in SIDE_INPUTS.items()}
        if self.refreshed:
            # Each partition remembers its own file or folder as its origin.
            paths = {table: self.request.origin for partition in self.refreshed for table in partition.tables}
        planners: dict[str, Callable[[str], list[Task]]] = {CAPACITY: self._capacity, GPU_LOGS: self._gpu_logs}
        planners |= {HOST_MAP: self._host_map, INVENTORY: self._inventory_file}
        planners |= {table: partial(plan_file, self, kind) for table, kind in KINDS.items()}
        return [task for table, planner in planners.items() if (path := paths.get(table)) for task in planner(path)]

    def inventory(self, path: Path, place: str, facts: Facts, *, keeps_its_day: bool = False) -> list[Task]:
        """Plan an inventory. If it is the same as the one in force on its day, that one stays."""
        facts = replace(facts, digest=digest_of(read_nodes(path)))
        earlier = [p for p in inventories(self.stored, self.cluster) if facts_of(p).taken_on <= facts.taken_on]
        # Copying or touching a file changes its time, which must not bring an old inventory back in a refresh.
        for known in map(facts_of, [] if keeps_its_day else self.refreshed + earlier[-1:]):
            if (known.digest, known.pulled) == (facts.digest, facts.pulled):
                facts.taken_on = known.taken_on
                break
        name = self.name(INVENTORY, [facts.digest, facts.taken_on, facts.pulled])
        is_in_force = bool(self.refreshed) or [partition.name for partition in earlier[-1:]] == [name]
        task = self.task(name, place, Payload(INVENTORY, [path], facts), renew=not is_in_force)
        return [task] if self.may_load(name, INVENTORY) else []

    def _inventory_file(self, place: str) -> list[Task]:
        path, typed = existing(place, "--inventory"), self.request.options.get("inventory_date")
        if path.is_dir():
            raise UsageError(f"{path} is a folder. --inventory takes the saved output of `scontrol show nodes`.")
        day, reason = (parse_time(typed, "--inventory-date").date(), "as given") if typed else day_taken(path)
        facts = Facts(path=stored_path(path, self.home), taken_on=str(day))
        tasks = self.inventory(path, place, facts, keeps_its_day=bool(typed))
        others = inventories(self.stored, self.cluster)
        if others and any(task.name not in self.by_name for task in tasks):
            say(
                f"slurm: {path.name} holds from {day} ({reason}). The other inventories of {self.cluster} still hold "
                "for their own time; `gputrace remove` with --export takes out a wrong one."
            )
        return tasks

    def _settle_hashing(self) -> bool:
        """Return whether to hash names. Once one load of a cluster has hashed them, all later loads do."""
        own = [partition for partition in self.stored if partition.options["cluster"] == self.cluster]
        is_hashed = any(given.get("hash_users") for given in (self.request.options, *(p.options for p in own)))
        if is_hashed and any(p.tables.keys() & WITH_NAMES and not p.options.get("hash_users") for p in own):
            raise UsageError(
                f"{self.home.root} already holds the user names of {self.cluster} in the clear, and may be the only "
                "copy of that data. Load the exports with --hash-users into a new --home, then delete this one. Or "
                "delete that data with `gputrace remove slurm --cluster`, and run this command again."
            )
        return is_hashed

    def salt(self) -> str:
        """Return the mark of the salt that names are hashed with, or "" if they are not."""
        used = {facts.salt for facts in map(facts_of, self.stored) if facts.salt}
        return ensure_salt(self.home, used) if self.is_hashed else ""

    def _follow_the_exports(self) -> None:
        """With no export in the request, require a stored one, and take its zone unless another was given."""
        if not (latest := newest(self._stored(SACCT))):
            clusters = ", ".join(sorted({partition.options["cluster"] for partition in self.stored})) or "none"
            raise UsageError(
                f"There is no export of {self.cluster} in the home (its clusters: {clusters}). Give one to --from."
            )
        if "timezone" not in self.request.options and zone_of(latest) != "UTC":
            self.zone = zone_of(latest)
            say(f"slurm: times are read in {self.zone}, as in the latest export of {self.cluster}.")

    def _exports(self, exports: list[Export]) -> list[Task]:
        if not exports:
            return []
        if self.is_hashed and self.request.is_remote:
            raise UsageError("A download would put clear names in the home. Save the export and give its path.")
        salt = self.salt()
        names = {self.name(SACCT, _identity(export.facts)): export for export in exports}
        tasks, stored = list[Task](), self._stored(SACCT)
        is_zone_given = "timezone" in self.request.options
        if not is_zone_given:
            self.zone = last_zone(stored)
        others = [partition for partition in stored if partition.name not in names]
        for name, export in names.items():
            if not self.may_load(name, SACCT, names_its_cluster=bool(export.facts.stated_cluster)):
                continue
            # Loading an export again without --timezone must keep the zone that it has.
            same = self.by_name.get(name)
            zone = zone_of(same) if same and not is_zone_given else self.zone
            zones = ZoneChecks(needs_offsets=not (same or is_zone_given or zone == "UTC"))
            if not same or zone_of(same) != zone:
                unchanged = [p for p in stored if p.name in names and (zone_of(p) == zone or not is_zone_given)]
                earlier = {task.name: task.content for task in tasks}
                zones = replace(zones, others=others + unchanged, loaded_with=earlier, is_correction=bool(same))
            facts = replace(export.facts, salt=salt)
            zones_of_files = {zone_of(p) for p in others if not (facts.pulled or facts_of(p).pulled)}
            warnings = [
                f"This export is read in {zone}, and another of {self.cluster} in {other}. "
                "If one is wrong, load it again with the right --timezone."
                for other in sorted(zones_of_files - {zone})
            ]
            payload = Payload(SACCT, [export.file], facts, warnings, Base() if same else self._base(export), zones)
            tasks.append(self.task(name, str(self.request.origin), payload, zone=zone))
        return tasks

    def _base(self, export: Export) -> Base:
        """Find the earlier versions that this file continues. They must be undamaged and read with the same options."""
        from gputrace.sources.slurm import SOURCE

        if self.request.is_remote or export.facts.pulled:
            return Base()
        alike = [
            partition
            for partition in self._stored(SACCT)
            if facts_of(partition).path == export.facts.path
            and partition.options.get("columns") == self.request.options.get("columns")
            and zone_of(partition) == self.zone
            and SOURCE.has_current_reader(partition)
        ]
        damaged = [damage.partition for damage in find_damage(self.home, alike)]
        return base_of(export.file, export.facts.path, [partition for partition in alike if partition not in damaged])

    def _capacity(self, place: str) -> list[Task]:
        path = existing(place, "--capacity")
        if path.is_dir():
            raise UsageError(f"{path} is a folder. --capacity takes a CSV file with the columns date and gpus.")
        name = self.name(CAPACITY, content_hashes([path], self.home))
        # Going back to an earlier file makes it the newest again.
        latest = newest([p for p in self.refreshed or self._stored(CAPACITY) if CAPACITY in p.tables])
        is_newest = latest is not None and latest.name == name
        payload = Payload(CAPACITY, [path], Facts(path=stored_path(path, self.home)))
        task = self.task(name, place, payload, renew=not is_newest)
        return [task] if self.may_load(name, CAPACITY) else []

    def _host_map(self, place: str) -> list[Task]:
        """A cluster has only one host map, so a new file replaces the old one."""
        path, name = existing(place, "--host-map"), self.name(HOST_MAP, "")
        if path.is_dir():
            raise UsageError(f"{path} is a folder. --host-map takes a CSV file with the columns host and node.")
        [digest], same = content_hashes([path], self.home), self.by_name.get(name)
        payload = Payload(HOST_MAP, [path], Facts(digest=digest))
        return [self.task(name, place, payload, renew=not same or facts_of(same).digest != digest)]

    def _gpu_logs(self, place: str) -> list[Task]:
        """A partition is a batch of log files. Files that are new or have grown go into a new batch."""
        path = existing(place, "--gpu-logs")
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
            payload = Payload(GPU_LOGS, [present[mark] for mark in marks], Facts(logs=marks))
            return self.task(self.name(GPU_LOGS, marks), place, payload)

        tasks, covered = [], set()
        for partition in sorted(self._stored(GPU_LOGS), key=lambda partition: facts_of(partition).revision):
            marks = facts_of(partition).logs
            is_whole = present.keys() >= set(marks)
            if is_whole and self.may_load(partition.name, GPU_LOGS):
                tasks.append(batch(marks))
            if is_whole or self.refreshed or zone_of(partition) == self.zone:
                covered.update(marks)
            else:
                covered.difference_update(marks)
        new = [mark for mark in present if mark not in covered]
        batches = (batch(new[at : at + LOGS_IN_A_PARTITION]) for at in range(0, len(new), LOGS_IN_A_PARTITION))
        return tasks + [task for task in batches if self.may_load(task.name, GPU_LOGS)]

    def may_load(self, name: str, table: str, *, names_its_cluster: bool = False) -> bool:
        """People reuse file names, so a refresh loads a changed file only if it is clear which cluster it is of."""
        if not self.refreshed or name in self.by_name:
            return not self.refreshed or name in (self.request.only or ())
        sharing = [p for p in self.stored if p.origin == self.refreshed[0].origin and table in p.tables]
        if names_its_cluster:
            return newest(of_cluster(sharing, self.cluster, table) or self.refreshed) in self.refreshed
        if len({partition.options["cluster"] for partition in sharing}) > 1:
            warn(
                f"slurm: {self.request.origin} has served several clusters, so it is not read for {self.cluster}. "
                "Load it with `gputrace build slurm` and --cluster."
            )
            return False
        return newest(sharing) in self.refreshed

    def task(self, name: str, place: str, payload: Payload, *, renew: bool = False, zone: str | None = None) -> Task:
        options = {"cluster": self.cluster}
        if payload.table in (SACCT, GPU_LOGS):
            options["timezone"] = zone or self.zone
        if payload.table == SACCT and (columns := self.request.options.get("columns")):
            options["columns"] = columns
        same = self.by_name.get(name)
        is_unchanged = same and not renew and zone_of(same) == options.get("timezone", "UTC")
        if same and is_unchanged and same.options.get("columns") == options.get("columns"):
            revision, content = facts_of(same).revision, same.content
        else:
            revision = self.revision = self.revision + 1
            earlier = [partition.fingerprint for partition in payload.base.partitions]
            content = fingerprint(name, options, revision, payload.facts.salt or None, *earlier)
        facts = replace(payload.facts, revision=revision, cluster=self.cluster)
        request = Request(place, {**options, "hash_users": True} if self.is_hashed else options)
        if request.is_remote:
            size = transfer = payload.inputs[0].size or 0
        else:
            size, transfer = sum(path.stat().st_size for path in payload.inputs), 0
            facts.synthetic = Path(place).is_absolute() and origin.is_marked_synthetic(Path(place))
        payload = replace(payload, facts=facts)
        return Task(name, content, request, len(payload.inputs), transfer, size, payload=payload)

    def name(self, table: str, content: object) -> str:
        return f"{cluster_slug(self.cluster)}.{table}-{fingerprint(self.cluster, content)}"

    def _stored(self, table: str) -> list[Partition]:
        return of_cluster(self.stored, self.cluster, table)


def _identity(facts: Facts) -> object:
    """Return what names an export's partition. Two quiet periods give the same bytes, so a pull adds its period."""
    if not facts.pulled:
        return facts.digest
    return [facts.digest, replace(facts, path="", digest="").as_json("sharing")]
