"""Which of a copy's files a request covers, as partitions."""

from dataclasses import replace

from gputrace.errors import GputraceError, UsageError
from gputrace.files import origin
from gputrace.home.catalog import Partition
from gputrace.home.layout import Home
from gputrace.ingest.source import Request, Task, parse_numbers
from gputrace.progress import count_text, warn
from gputrace.project import fingerprint
from gputrace.sources.supercloud import files
from gputrace.sources.supercloud.copies import Copy, Load, local_copy
from gputrace.sources.supercloud.files import LABELS, LISTING, LOG, MISNAMED, NODE_DATA, SHARDS, WHOLE_TABLES, File

# Lake and warehouse bytes for each byte of input, on the safe side.
DISK_SHARE = {"gpu": 0.004, "cpu": 0.1, "cpu_summary": 0.5, NODE_DATA: 0.5}
LOG_DISK_SHARE = 4
SHA256_DIGITS = 64  # a file's version may also be an ETag or a time
MAX_KEPT_SECONDS = 3600
KEPT_BYTES_A_SECOND = 600  # of one file, in lake and warehouse together


class Planner:
    def __init__(self, request: Request, home: Home, stored: list[Partition]) -> None:
        self.request, self.home = request, home
        self.stored = {partition.name: partition for partition in stored}
        self.place = request.origin or "The publisher's bucket"
        shards = request.options.get("shards")
        self.shards = None if shards is None else parse_numbers(str(shards), "--shards", SHARDS)
        self.only_labelled = bool(request.options.get("labelled"))
        self.kept_seconds = request.options.get("keep_samples")
        if self.kept_seconds is not None and not 0 < self.kept_seconds <= MAX_KEPT_SECONDS:
            raise UsageError(f"--keep-samples takes more than 0 and at most {MAX_KEPT_SECONDS} seconds, such as 60.")
        self.copy = self._copy()
        if self.copy.is_bucket and self.shards is None and not self.only_labelled:
            self.shards = []
        self.files = [file for file in self.copy.files(home, self.shards) if file.table]
        self.is_synthetic = any(file.table == origin.SYNTHETIC_MARK for file in self.files)

    def tasks(self) -> list[Task]:
        whole, shards = self._whole_tables(), self._shards()
        for other in (file.name for file in self.files if file.table == files.OTHER_LOG and LOG not in whole):
            raise GputraceError(f"{self.place} holds {other}. Times are offsets in {files.OTHER_RELEASE}")
        if LOG not in whole and not (LOG in self.stored and (whole or shards)):
            raise GputraceError(
                f"{self.place} holds no slurm-log.csv, so it is not the MIT Supercloud dataset. "
                "Give --from the folder, archive or bucket that has it."
            )
        if misnamed := [file.name for file in self.files if file.table == MISNAMED]:
            warn(f"supercloud: passing over {count_text(len(misnamed), 'file')} with no job id, such as {misnamed[0]}.")
        chosen = self._labelled(shards, whole.get(LABELS)) if self.only_labelled else shards
        groups = {name: group for name, group in (whole | chosen).items() if self._is_wanted(name)}
        versions = self.copy.versions(list(groups.values()), self.home)
        tasks = [self._task(name, group, versions, shards.get(name, group)) for name, group in groups.items()]
        return [task for task in tasks if self._loses_nothing(task)] + self._samples(chosen) + self._listing()

    def _copy(self) -> Copy:
        if not self.request.is_remote:
            path = origin.existing(str(self.request.origin))
            return local_copy(path, path.name)
        from gputrace.sources.supercloud.remote import remote_copy

        return remote_copy(self.request.origin, self.home, needs_listing=bool(self.request.options))

    def _is_wanted(self, partition: str) -> bool:
        return self.request.only is None or partition in self.request.only

    def _whole_tables(self) -> dict[str, list[File]]:
        found = {}
        for table in WHOLE_TABLES:
            # A file beside its own gzipped copy is one file.
            same = {file.name.removesuffix(".gz"): file for file in reversed(self.files) if file.table == table}
            if len(same) > 1:
                raise GputraceError(f"{' and '.join(sorted(same)[:2])} are both {table}. Give --from one copy.")
            if same:
                found[table] = list(same.values())
        # In the copy's own order, one pass over a tar archive reads them all.
        found = dict(sorted(found.items(), key=lambda item: self.files.index(item[1][0])))
        if not self.request.options.get("node_data"):
            return {name: group for name, group in found.items() if name != NODE_DATA or not self.copy.is_bucket}
        if NODE_DATA not in found:
            warn(f"supercloud: {self.place} has no node-data.csv.")
        return found

    def _shards(self) -> dict[str, list[File]]:
        groups: dict[str, list[File]] = {}
        for file in self.files:
            if file.shard is not None and (self.shards is None or file.shard in self.shards):
                groups.setdefault(file.partition, []).append(file)
        absent = sorted(set(self.shards or []) - {group[0].shard for group in groups.values()})
        if absent and self.request.only is None:
            message = f"{self.place} has no shard {', '.join(map(str, absent))}."
            if not groups:
                raise GputraceError(f"{message} Shards are folders such as gpu/{absent[0]:04}.")
            warn(f"supercloud: {message}")
        return groups

    def _labelled(self, shards: dict[str, list[File]], labels: list[File] | None) -> dict[str, list[File]]:
        from gputrace.sources.supercloud.read import labelled_ids, stored_values

        if labels:
            ids = labelled_ids(self.copy.members(labels, self.home))
        elif LABELS in self.stored:
            ids = {job for (job,) in stored_values(self.home.root / self.stored[LABELS].file(LABELS), ["id_job"])}
        else:
            raise GputraceError(f"--labelled needs labelled_jobids.csv, and {self.place} has none. Add the file.")
        chosen = {name: [file for file in group if file.job_id in ids] for name, group in shards.items()}
        if not any(chosen.values()):
            warn(f"supercloud: {self.place} has no telemetry of a labelled job in the shards asked for.")
        return {name: group for name, group in chosen.items() if group}

    def _task(self, name: str, group: list[File], versions: dict[str, str], offered: list[File]) -> Task:
        content = fingerprint(sorted((*file.key, file.size, versions[file.name]) for file in group), self.is_synthetic)
        facts = {"synthetic": self.is_synthetic, "labelled_only": len(group) < len(offered)}
        shown, version = getattr(self.copy, "label", group[0].name.rpartition("/")[2]), versions[group[0].name]
        digests = {shown: version} if name in WHOLE_TABLES and len(version) == SHA256_DIGITS else {}
        return Task(
            name,
            content,
            self.request,
            inputs=len(group),
            transfer_bytes=self.copy.transfer_bytes(group, self.home),
            disk_bytes=int(sum(file.size * DISK_SHARE.get(str(file.table), LOG_DISK_SHARE) for file in group)),
            always_confirm=group[0].shard is not None,
            payload=Load(self.copy, group, {fact: True for fact, holds in facts.items() if holds}, digests),
        )

    def _samples(self, shards: dict[str, list[File]]) -> list[Task]:
        """They are a partition of their own, so that asking for them later does not read the whole shard again."""
        if self.kept_seconds is None:
            return []
        groups = {
            f"{name.removesuffix('.gpu')}.samples": group for name, group in shards.items() if name.endswith(".gpu")
        }
        if not groups:
            warn("supercloud: --keep-samples has no GPU file to read. Add --labelled or --shards.")
        groups = {name: group for name, group in groups.items() if self._is_wanted(name)}
        versions = self.copy.versions(list(groups.values()), self.home)
        return [
            replace(
                task,
                content=fingerprint(task.content, self.kept_seconds),
                disk_bytes=int(task.inputs * self.kept_seconds * KEPT_BYTES_A_SECOND),
            )
            for task in (self._task(name, group, versions, group) for name, group in groups.items())
        ]

    def _loses_nothing(self, task: Task) -> bool:
        """A shard is only replaced by one with all its files, so --labelled never undoes --shards."""
        stored = self.stored.get(task.name)
        if stored is None or stored.content == task.content:
            return True
        if task.name in WHOLE_TABLES:
            rows = count_text(stored.tables[task.name].loaded, "row")
            outcome = "replaces it" if self.request.only is None else "replaces it unless it is shorter"
            warn(f"supercloud: {task.payload.files[0].name} differs from the loaded one ({rows}) and {outcome}.")
            return True
        record = self.home.root / stored.file(f"{task.name.partition('.')[2]}_files")
        if not record.exists():
            return True
        from gputrace.sources.supercloud.read import stored_values

        lost = stored_values(record, ["table_name", "id_job", "node"]) - {file.key for file in task.payload.files}
        if lost and not (self.only_labelled and not stored.facts.get("labelled_only")):
            warn(
                f"supercloud: keeping the lake's copy of {task.name}, because {self.place} lacks "
                f"{count_text(len(lost), 'file')} of it. Put all the shard's files in one folder, or start again "
                "with `gputrace remove supercloud`."
            )
        return not lost

    def _listing(self) -> list[Task]:
        """The names of all GPU files, kept only from a copy that has them all: it shows which jobs have none."""
        listed = [file for file in self.files if file.table == "gpu"]
        is_whole = len(listed) >= (1 if self.copy.is_publisher else files.PUBLISHED_GPU_FILES)
        if not (is_whole and self._is_wanted(LISTING)):
            return []
        load = Load(self.copy, listed, {"synthetic": True} if self.is_synthetic else {})
        content = fingerprint(sorted((file.shard, *file.key) for file in listed))
        return [Task(LISTING, content, self.request, len(listed), payload=load)]
