"""The steps of a build. They share state only through the home, so any step can run again in a new process."""

from __future__ import annotations

import os
import time
import uuid
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import asdict, dataclass, field, replace
from typing import TYPE_CHECKING

from gputrace.build import plan, privacy, taking_up
from gputrace.build.describe import describe_outdated_studies, report_load, warn_of_missing_tables
from gputrace.build.load import Settings, load_partition
from gputrace.build.log_file import logging_to_file
from gputrace.build.repair import is_published_warehouse, repair
from gputrace.build.shrinking import Shrunken, remember_shrunken, warn_of_shrunken
from gputrace.errors import GputraceError, UsageError, explain, is_disk_full, is_out_of_memory
from gputrace.files.checksums import Damage, describe_damage, find_damage, find_gaps
from gputrace.files.hashes import content_hashes, crc_of, remember_hash
from gputrace.home.catalog import Catalog, Key, Partition, recover
from gputrace.home.last_build import last_build, record_build, reserve_record
from gputrace.home.layout import Home, delete, read_disposable, write_json
from gputrace.home.ownership import locked_home
from gputrace.home.pending import Pending
from gputrace.home.pulls import repeated_pulls
from gputrace.ingest.source import Request, Task
from gputrace.progress import count_text, log, say, warn
from gputrace.project import fingerprint
from gputrace.sources import get_source, source_names
from gputrace.warehouse.copying import WarehouseCopy
from gputrace.warehouse.project import Project

if TYPE_CHECKING:
    from gputrace.warehouse.draft import Draft
    from gputrace.warehouse.events import Event


@dataclass(frozen=True)
class Build:
    """One build of a home. Create it with `Build.open`, which holds the home's lock."""

    project: Project
    settings: Settings
    run_id: str
    first_run_id: str  # for a re-execution, the original run, whose loads it continues with
    started: float = field(default_factory=time.monotonic)
    copies: list[WarehouseCopy] = field(default_factory=list)  # started early, to save time; only the last is of use

    @classmethod
    @contextmanager
    def open(
        cls, home: Home, settings: Settings, run_id: str | None = None, first_run_id: str | None = None
    ) -> Iterator[Build]:
        """Lock and repair the home. A build with no `run_id` cannot be re-executed, so its draft is not kept."""
        with ExitStack() as stack:
            stack.callback(os.umask, home.adopt_umask())  # restores the earlier umask
            stack.enter_context(locked_home(home))
            own_id = run_id or str(uuid.uuid4())
            build = cls(Project(home), settings, own_id, first_run_id or own_id)
            reserve_record(home)
            with logging_to_file(home):
                with build.recording_failure():
                    recover(home, keep_ready=True)
                    repair(home)
                    privacy.delete_unedited_copies(home)
                    taking_up.take_up_waiting(home, build.pending())
                try:
                    yield build
                finally:
                    for copy in build.copies:
                        copy.stop()
                    recover(home, keep_ready=run_id is not None)
                    if run_id is None:
                        build.pending().delete()

    @property
    def home(self) -> Home:
        return self.project.home

    def pending(self) -> Pending:
        return Pending.load(self.home, self.first_run_id)

    def catalog(self) -> Catalog:
        """Return the catalogue as it will be once this run is published."""
        return self.pending().applied_to(Catalog.load(self.home))

    def known(self) -> Catalog:
        """Return `catalog()` plus the loads left out, so planners neither reread them nor reuse their revisions."""
        return replace(self.pending(), left_out=[]).applied_to(Catalog.load(self.home))

    def plan(
        self,
        source_name: str,
        request: Request,
        confirm: Callable[[str], None],
        *,
        synthetic: bool = False,
        parts_only: bool = False,
    ) -> list[Task]:
        """Return the tasks that load a request, after checking disk space and confirming any large download."""
        self.check_not_mixed(synthetic=synthetic)
        source = get_source(source_name)
        with self.recording_failure(source_name, [request]), self._planning() as catalog:
            if size := source.transfer_before_plan(request, self.home):
                plan.approve(self.home, source, [Task("download", "", request, 1, size, size)], confirm)
            waiting = [partition for partition in self.pending().waiting if partition.source == source_name]
            if request.origin and request.options.get("hash_users"):
                privacy.hide_clear_loads(self.home, catalog, waiting)
            tasks = plan.plan_load(self.home, catalog, source, request, {partition.name for partition in waiting})
            tasks = [task for task in tasks if source.key_of(task.name) or not parts_only]
            privacy.check_no_clear_load_stays(self.home, source_name, tasks, catalog)
            plan.approve(self.home, source, tasks, confirm)
            if not catalog.partitions:
                self.home.write_stamp(synthetic=synthetic)
            pending = self.pending()
            pending.asked += [(source_name, task.name) for task in tasks]
            pending.save()
        return tasks

    def plan_refresh(self, source_name: str) -> list[Task]:
        """Return tasks for a source's partitions whose input or reader has changed, and for newly pulled data."""
        self._check_sources_are_installed()
        with self.recording_failure(), self._planning() as catalog:
            source = get_source(source_name)
            return plan.plan_refresh(self.home, catalog, source) + plan.plan_pulls(self.home, catalog, source)

    def refreshed_sources(self) -> list[str]:
        """Return the sources that a refresh covers, including any whose pull has fetched nothing yet."""
        return sorted({*self.known().sources, *(pull.source for pull in repeated_pulls(self.home))})

    def plan_sample(self, source_name: str, requests: list[Request]) -> list[Task]:
        """Plan a synthetic sample. For a source with no publisher, drop the last sample, or samples would pile up."""
        source, stored = get_source(source_name), self.known().of(source_name)
        if not source.has_publisher:
            wanted = {task.name for request in requests for task in source.plan(request, self.home, [])}
            if wanted != {partition.name for partition in stored}:
                self.drop([partition.key for partition in stored])
        return [task for request in requests for task in self.plan(source_name, request, log.info, synthetic=True)]

    def check_not_mixed(self, *, synthetic: bool) -> None:
        has_data = Catalog.load(self.home).partitions or self.pending().waiting
        if has_data and synthetic != self.home.is_synthetic:
            kind = "synthetic demo data" if self.home.is_synthetic else "real data"
            raise UsageError(f"{self.home.root} holds {kind}, and the two are never mixed. Choose another --home.")

    def drop(self, keys: list[Key]) -> None:
        """Remove partitions: the unpublished ones at once, and the others when this run is published."""
        taking_up.drop(self.home, self.pending(), keys)

    def forget_loads(self, source_name: str) -> None:
        """Forget what an earlier attempt of this run loaded for a source, so that planning starts afresh."""
        pending = self.pending()
        pending.added = [partition for partition in pending.added if partition.source != source_name]
        pending.asked = [key for key in pending.asked if key[0] != source_name]
        taking_up.take_up_waiting(self.home, pending)

    def request_studies(self) -> None:
        replace(self.pending(), wants_studies=True).save()

    def has_work(self) -> bool:
        """True if the warehouse is out of date. This imports no large library, so a build with no work is quick."""
        published = Catalog.load(self.home)
        is_current = published.project == self.project.fingerprint and is_published_warehouse(self.home, published)
        is_current = is_current and (not self.settings.full_refresh or self.has_published())
        pending = self.pending()
        is_current = is_current and (not pending.wants_studies or published.studied == published.sources)
        return bool(pending.loads or pending.dropped or (published.partitions and not is_current))

    def has_published(self) -> bool:
        return last_build(self.home).get("published_by") == self.run_id

    def damage(self) -> list[Damage]:
        catalog = self.catalog()
        return find_damage(self.home, catalog.partitions.values()) + find_gaps(self.home, catalog)

    def ingest(self, source_name: str, tasks: list[Task]) -> list[Partition]:
        """Load partitions into the lake."""
        if not tasks:
            return []
        say(f"Reading {source_name}: {count_text(len(tasks), 'partition')}")
        source, partitions = get_source(source_name), []
        with self.recording_failure(source_name, [task.request for task in tasks]):
            self.start_copy()
            privacy.keep_private(self.home, tasks)
            if privacy.newly_hashed(source_name, tasks, self.known()):
                privacy.forget_earlier_messages(self.home, self.pending().path)
            taking_up.restore(self.home, [(source_name, task.name) for task in tasks])
            for loaded in self._load(source_name, tasks):
                if isinstance(loaded, Shrunken):
                    remember_shrunken(self.home, source, loaded)
                    warn_of_shrunken(source, loaded)
                else:
                    partitions.append(loaded)
                    report_load(loaded)
            taking_up.add(self.home, self.pending(), partitions)
        warn_of_missing_tables(source, self.known().of(source_name))
        return partitions

    def needs_draft(self) -> bool:
        return self.has_work() and read_disposable(self.home.draft_ready).get("key") != self._draft_key()

    def start_copy(self) -> None:
        """Start to copy the warehouse in the background, if a new draft will need that and it has not begun."""
        is_needed = self.home.warehouse.exists() and not (self.settings.full_refresh or self.home.draft.exists())
        if is_needed and not self._copy():
            self.copies.append(WarehouseCopy(self.home))

    def transform(self) -> Generator[Event, None, None]:
        """Write and audit the draft. No draft is written if every new load has to be left out."""
        with self.recording_failure():
            self._check_sources_are_installed()
            damaged = {item.partition.source for item in self.damage()}
            taking_up.settle(self.home, self.pending(), damaged, self._trial, retries_all=self.settings.full_refresh)
            if self.has_work():
                draft = self._draft()
                yield from draft.write()
                remember_hash(self.home.draft, self.home, crc_of, draft.crc())
                write_json(self.home.draft_ready, {"key": self._draft_key(), "studied": draft.studied})

    def publish(self) -> bool:
        """Replace the warehouse with the draft that `transform` wrote. Return False if there was nothing to do."""
        catalog, before = self.catalog(), Catalog.load(self.home)
        if not self.has_work():
            self.pending().delete()
            # Clear an earlier build's "failed" status, unless the lake is still damaged.
            if last_build(self.home).get("status") == "failed" and self.home.warehouse.exists() and not self.damage():
                self._record("published")
            return False
        with self.recording_failure():
            if self.needs_draft():
                raise GputraceError("There is no checked draft to publish. Run the build again.")
            privacy.delete_clear_copies(self.home, catalog)
            catalog.project = self.project.fingerprint
            [catalog.warehouse_crc] = content_hashes([self.home.draft], self.home, crc_of)
            catalog.set_studied(read_disposable(self.home.draft_ready)["studied"])
            catalog.publish(self.home)
        remember_hash(self.home.warehouse, self.home, crc_of, catalog.warehouse_crc)
        self.pending().delete()
        recover(self.home)
        if set(before.sources) - set(catalog.sources):
            delete(self.home.dbt_files())
        if set(catalog.outdated_studies) - set(before.outdated_studies):
            warn(describe_outdated_studies(catalog))
        self._record("published", published_by=self.run_id)
        return True

    @contextmanager
    def recording_failure(self, source: str = "", requests: Iterable[Request] = ()) -> Iterator[None]:
        """Record a step's failure in last_build.json, for `gputrace status` and the quality page."""
        try:
            yield
        except UsageError:
            raise
        except Exception as error:
            log.exception("the build failed")
            checks, loads = [asdict(result) for result in getattr(error, "results", [])], []
            with suppress(OSError, GputraceError):  # a full or failing disk must not hide the first error
                recover(self.home)
                loading = [(source, request) for request in requests]
                loading = loading or [(p.source, plan.remembered_request(self.home, p)) for p in self.pending().added]
                places = dict.fromkeys((name, request.place) for name, request in loading)
                loads = [{"source": name, "origin": place} for name, place in places][:5]
            with suppress(OSError):
                self._record("failed", error=explain(error), checks=checks, loads=loads, command=self.settings.command)
            raise

    @contextmanager
    def _planning(self) -> Iterator[Catalog]:
        """Yield the catalogue to plan from, then save any origins that moved, since that change needs no build."""
        published = Catalog.load(self.home)
        yield replace(self.pending(), left_out=[]).applied_to(published)
        published.save(self.home)

    def _draft_key(self) -> str:
        partitions = sorted(partition.fingerprint for partition in self.catalog().partitions.values())
        return fingerprint(partitions, self.project.fingerprint, self.first_run_id, self.pending().wants_studies)

    def _draft(self) -> Draft:
        from gputrace.warehouse.draft import Draft

        catalog = self.catalog()
        if gaps := find_gaps(self.home, catalog):
            raise GputraceError(describe_damage(self.home, gaps))
        if not self._copy():
            recover(self.home)
            self.start_copy()
        options = {"from_scratch": self.settings.full_refresh, "with_studies": self.pending().wants_studies}
        return Draft(self.project, catalog, self.settings.budget, self._copy(), **options)

    def _copy(self) -> WarehouseCopy | None:
        """The copy that was started, unless a draft has taken it or it was deleted."""
        return self.copies[-1] if self.copies and self.copies[-1].path.exists() else None

    def _trial(self) -> GputraceError | None:
        """Build a trial draft without reporting its events. Return the error, or None if it passes."""
        try:
            if self.has_work():
                list(self._draft().write())
        except GputraceError as error:
            if is_disk_full(error) or is_out_of_memory(error):
                raise
            return error
        return None

    def _check_sources_are_installed(self) -> None:
        if missing := set(self.catalog().sources) - set(source_names()):
            name = min(missing)
            raise GputraceError(
                f"{self.home.root} holds {name}, and the package of that source is not installed. Install it again, "
                f"or run `gputrace remove {name}`."
            )

    def _load(self, source_name: str, tasks: list[Task]) -> Iterable[Partition | Shrunken]:
        if self.settings.dask:
            from gputrace.build.on_dask import load_on_cluster

            return load_on_cluster(self.home, source_name, tasks, self.settings)
        return (load_partition(self.home, source_name, task, self.settings) for task in tasks)

    def _record(self, status: str, **more: object) -> None:
        record_build(self.home, status, time.monotonic() - self.started, **more)
