"""One build of one home. The Dagster assets call its steps, whoever launched them."""

from __future__ import annotations

import logging
import shutil
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Any

from gputrace.errors import GputraceError, UsageError, explain
from gputrace.home.catalog import Catalog, Partition, recover
from gputrace.home.layout import Home, read_json, write_json
from gputrace.ingest.source import Request, Task
from gputrace.pipeline import plan
from gputrace.pipeline.load import Settings, load_partition
from gputrace.progress import count_text, log, say, warn
from gputrace.project import project_fingerprint
from gputrace.sources import get_source

if TYPE_CHECKING:
    from gputrace.warehouse.draft import Draft


class Build:
    def __init__(self, home: Home, settings: Settings) -> None:
        """Use `Build.open`, which holds the home's lock."""
        self.home, self.settings = home, settings
        self.catalog = Catalog.load(home)
        self.project = project_fingerprint()
        self.tasks: dict[str, list[Task]] = {}  # by source; planned and not yet loaded
        self.loaded: list[Partition] = []
        self.removed: list[str] = []
        self.draft: Draft | None = None
        self.is_planned = False  # the command line plans before the run; in other runs each raw asset does
        self.finished_steps: set[str] = set()
        self.is_published = False
        self.error: BaseException | None = None
        self.started = time.monotonic()

    @classmethod
    @contextmanager
    def open(cls, home: Home, settings: Settings) -> Iterator[Build]:
        with home.lock():
            recover(home)
            if home.warehouse.exists() and not Catalog.load(home).project:
                raise GputraceError(
                    f"{home.root} has a warehouse and no catalog.json, so a build would drop what it holds. Restore "
                    "that file, or move warehouse.duckdb away to start again."
                )
            with _logging_to_file(home):
                try:
                    yield cls(home, settings)
                finally:
                    recover(home)

    def add(
        self,
        source_name: str,
        request: Request,
        confirm: Callable[[str], None],
        *,
        synthetic: bool = False,
        numbered_only: bool = False,
    ) -> None:
        """Plan to load what was asked for."""
        self.refuse_mixing(synthetic=synthetic)
        source = get_source(source_name)
        with self.recording_failure():
            if size := source.transfer_before_plan(request, self.home):
                plan.approve(self.home, source, [Task("download", "", request, 1, size, size)], confirm)
            tasks = plan.plan_request(self.home, self.catalog, source, request)
            tasks = [task for task in tasks if source.slice_of(task.name) or not numbered_only]
            plan.approve(self.home, source, tasks, confirm)
            if not self.catalog.partitions:
                self.home.write_stamp(synthetic=synthetic)
        self.tasks.setdefault(source_name, []).extend(tasks)

    def add_sample(self, source_name: str, requests: list[Request]) -> None:
        """Plan to load generated data. A user's own files add up, but a new sample of them replaces the last."""
        source, held = get_source(source_name), self.catalog.of(source_name)
        if not source.has_publisher:
            wanted = {task.name for request in requests for task in source.plan(request, self.home, [])}
            if wanted != {partition.name for partition in held}:
                for partition in held:
                    del self.catalog.partitions[source_name, partition.name]
        for request in requests:
            self.add(source_name, request, lambda question: None, synthetic=True)

    def refuse_mixing(self, *, synthetic: bool) -> None:
        if self.catalog.partitions and synthetic != self.home.is_synthetic:
            held = "synthetic demo data" if self.home.is_synthetic else "real data"
            raise UsageError(f"{self.home.root} holds {held}, and the two are never mixed. Choose another --home.")

    def add_refresh(self, source_name: str) -> None:
        """Plan to reload what the home holds of a source, where it has changed."""
        self.tasks[source_name] = plan.plan_refresh(self.home, self.catalog, get_source(source_name))

    def remove(self, source_name: str) -> None:
        self.catalog.partitions = {key: p for key, p in self.catalog.partitions.items() if key[0] != source_name}
        self.removed.append(source_name)

    def has_work(self) -> bool:
        """Decided from the catalogue alone, before any large library is imported."""
        warehouse = self.home.warehouse
        is_current = warehouse.exists() and warehouse.stat().st_size == self.catalog.warehouse_bytes
        is_current = is_current and self.catalog.project == self.project and not self.settings.full_refresh
        return bool(
            any(self.tasks.values()) or self.loaded or self.removed or (self.catalog.partitions and not is_current)
        )

    def note_nothing_to_do(self) -> None:
        """The data may still have been found in a new place, and an earlier failure no longer describes the home."""
        self.catalog.save_origins(self.home)
        self.catalog.delete_superseded(self.home)
        if (last_build(self.home) or {}).get("status") == "failed":
            self._record("published")

    def ingest(self, source_name: str) -> list[Partition]:
        """Load the source's planned partitions into the lake."""
        tasks, partitions = self.tasks.pop(source_name, []), []
        if not tasks:
            return []
        say(f"Reading {source_name}: {count_text(len(tasks), 'partition')}")
        with self.recording_failure():
            for partition in self._load(source_name, tasks):
                self.catalog.partitions[source_name, partition.name] = partition
                partitions.append(partition)
                _describe(partition)
        self.loaded += partitions
        self.draft, self.is_published = None, False  # a run from the UI may have transformed first
        self._warn_of_missing_tables(source_name)
        return partitions

    def transform(self) -> None:
        """Write and audit the draft, if anything is out of date."""
        if self.error:
            raise GputraceError(f"An earlier step failed, so nothing is published: {explain(self.error)}")
        if self.draft or not self.has_work():
            return
        from gputrace.warehouse.draft import Draft

        with self.recording_failure():
            draft = Draft(self.home, self.catalog, self.settings.budget, from_scratch=self.settings.full_refresh)
            draft.write()
            if self.removed:
                draft.compact()
        self.draft = draft

    def publish(self) -> None:
        self.transform()
        if self.is_published or self.draft is None:
            return
        with self.recording_failure():
            self.catalog.project = self.project
            self.catalog.publish(self.home)
        self.is_published = True
        self.catalog.delete_superseded(self.home)
        for source in self.removed:
            from gputrace.reports.site import delete_site

            shutil.rmtree(self.home.lake / source, ignore_errors=True)
            delete_site(self.home)  # it shows the source too, and can be written again
        self._record("published")

    @contextmanager
    def recording_failure(self) -> Iterator[None]:
        """Keep why a step failed beside the warehouse, for `status` and the quality page."""
        try:
            yield
        except BaseException as error:
            self.error = error
            if isinstance(error, Exception) and not isinstance(error, UsageError):
                log.exception("the build failed")
                checks = [asdict(result) for result in getattr(error, "results", [])]
                with suppress(OSError):  # the disk may be the cause
                    recover(self.home)
                    self._record("failed", error=explain(error), checks=checks)
            raise

    def _load(self, source_name: str, tasks: list[Task]) -> Iterable[Partition]:
        if self.settings.dask:
            from gputrace.pipeline.cluster import load_on_cluster

            return load_on_cluster(self.home, source_name, tasks, self.settings)
        return (load_partition(self.home, source_name, task, self.settings) for task in tasks)

    def _warn_of_missing_tables(self, source_name: str) -> None:
        from gputrace.ingest.schema import raw_tables

        held = {table for partition in self.catalog.of(source_name) for table in partition.tables}
        usual = [t.name for t in raw_tables(source_name).values() if not {"on_request", "sums_of"} & t.meta.keys()]
        if missing := [table for table in usual if table not in held]:
            warn(f"{source_name}: not loaded, so missing from the marts: {', '.join(missing)} (see audit.coverage).")

    def _record(self, status: str, **more: Any) -> None:
        finished = f"{datetime.now(UTC):%Y-%m-%d %H:%M:%S}"
        seconds = round(time.monotonic() - self.started, 1)
        had_failed = False
        with suppress(GputraceError):  # a damaged record is about to be replaced
            had_failed = (last_build(self.home) or {}).get("status") == "failed"
        write_json(
            self.home.root / "last_build.json", {"status": status, "finished_at": finished, "seconds": seconds, **more}
        )
        # A failure is when the quality page is needed, and the next success must not leave it standing.
        if status == "failed" or (had_failed and self.home.reports.exists()):
            try:
                from gputrace.reports.site import write_status_pages

                write_status_pages(self.home)
            except Exception:  # the build's own outcome is the one to show
                log.exception("the quality page could not be written")


def last_build(home: Home) -> dict[str, Any] | None:
    """`status` (published or failed), `finished_at`, `seconds`; after a failure also `error` and `checks`."""
    return read_json(home.root / "last_build.json")


def _describe(partition: Partition) -> None:
    for table, counts in partition.tables.items():
        if counts.read:
            notes = [
                f"{count:,} {what}"
                for count, what in (
                    (counts.summarised, "summarised"),
                    (counts.known_defects, "rejected as a known defect"),
                    (counts.rejected - counts.known_defects, "rejected"),
                )
                if count
            ]
            name = table if partition.name in ("all", table) else f"{partition.name.partition('.')[0]} {table}"
            say(f"  {name}: {count_text(counts.read, 'row')}" + (f" ({', '.join(notes)})" if notes else ""))
    for warning in partition.warnings:
        warn(f"{partition.source}: {warning}")


@contextmanager
def _logging_to_file(home: Home) -> Iterator[None]:
    """The libraries' logs go to one file, which starts afresh when it grows large."""
    home.logs.mkdir(exist_ok=True)
    path = home.logs / "build.log"
    if path.exists() and path.stat().st_size > 10_000_000:
        path.replace(home.logs / "build.old.log")
    handler = logging.FileHandler(path, encoding="utf-8", errors="backslashreplace", delay=True)
    handler.setFormatter(logging.Formatter("%(asctime)s %(name)s %(message)s"))
    logging.raiseExceptions = False  # on a full disk, the build's own error is the one to show
    log.setLevel(logging.INFO)
    # Importing GX adds a handler that prints.
    others, logging.root.handlers = logging.root.handlers, [handler]
    logging.captureWarnings(True)
    try:
        yield
    finally:
        logging.root.handlers = others
        with suppress(OSError):
            handler.close()
