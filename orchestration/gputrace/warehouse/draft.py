"""Brings a copy of the warehouse up to date and audits it. Publishing it is the catalogue's job."""

import json
from collections import Counter
from collections.abc import Generator, Iterator
from contextlib import closing
from dataclasses import asdict, replace

import duckdb

from gputrace.checks.raw import check_partition
from gputrace.checks.results import ALL, CheckResult, ChecksFailed
from gputrace.errors import GputraceError
from gputrace.files.checksums import Damage, describe_damage, find_damage
from gputrace.home.budget import Budget
from gputrace.home.catalog import Catalog
from gputrace.progress import count_text, say, step_progress, warn
from gputrace.sources import get_source
from gputrace.sql import literal, quoted
from gputrace.warehouse import audit, batches, dbt, planner, records
from gputrace.warehouse.connection import build_settings, open_draft, read_every_table
from gputrace.warehouse.copying import WarehouseCopy
from gputrace.warehouse.events import Built, Checked, Event, step_of_check
from gputrace.warehouse.graph import Node, load_graph
from gputrace.warehouse.lake_views import create_raw_views
from gputrace.warehouse.planner import DEFINITION, RAW_CHECKS, RECOUNT, WHOLE, Change
from gputrace.warehouse.project import Project
from gputrace.warehouse.recount import Recount

Connection = duckdb.DuckDBPyConnection


class Draft:
    def __init__(
        self,
        project: Project,
        catalog: Catalog,
        budget: Budget,
        copy: WarehouseCopy | None,
        *,
        from_scratch: bool = False,
        with_studies: bool = False,
    ) -> None:
        self.project, self.home, self.catalog, self.budget = project, project.home, catalog, budget
        self.graph = load_graph(project)
        self.built: planner.Fingerprints = {}
        self.home.scratch.mkdir(exist_ok=True)
        if copy:
            self._start_from(copy)
        # A full refresh makes again the studies that were there.
        kept = catalog.studied if from_scratch else planner.still_studied(self.graph, catalog, self.built)
        self.studied = [source for source in catalog.sources if with_studies or source in kept]
        self.wanted = planner.wanted_fingerprints(self.graph, catalog, project.suites, self.studied)
        self.changes = planner.changes(self.built, self.wanted)
        self.added = planner.added_parts(self.graph, catalog, self.built, self.changes)
        self.removed = self.built.get(RAW_CHECKS, {}).keys() - catalog.partitions.keys()
        self.results: dict[str, list[CheckResult]] = {}  # of this build, by step
        self.standing: dict[str, list[CheckResult]] = {}  # of earlier builds, where they still hold

    def write(self) -> Iterator[Event]:
        """Leave a checked warehouse at `home.draft`, or raise. No model's event comes before its parents'."""
        loads, damage = self.changes.get(RAW_CHECKS, Change()), self._check_files()
        with open_draft(self.home, self.budget) as connection:
            records.create_tables(connection, self.graph)
            records.delete_checks(connection, self.changes)
            self.standing = audit.stored_results(connection)
            self._drop_outdated(connection)
            self._check_lake(connection, loads)
            needed = planner.needed_nodes(self.graph, self.catalog.sources)
            create_raw_views(connection, self.catalog, {node.owner for node in needed if node.owner}, damage)
            records.write_loads(connection, self.home, self.catalog)
            records.write_rejects(connection, self.home, self.catalog, loads)
            yield from self._run_dbt(connection)
            self._stop_on_failure()
            yield from self._run_recount(connection, damage)
            yield from self._run_suites(connection)
            self._stop_on_failure()
            records.write_checks(connection, self.results)
            records.write_build(connection, self.home, loads.stale)
            records.write_fingerprints(connection, self.wanted)
            records.write_comments(connection, self.graph, self.catalog.is_synthetic(self.home))
            connection.execute("checkpoint")
        if self.removed:
            self._compact()

    def _start_from(self, copy: WarehouseCopy) -> None:
        """Start from the published file, unless it is corrupt. Only the copy is opened: a notebook may hold a lock."""
        is_as_published = copy.move_to_draft() == self.catalog.warehouse_crc
        try:
            with open_draft(self.home, self.budget) as connection:
                if not is_as_published:  # a user may only have added a table
                    read_every_table(connection)
                self.built = records.read_fingerprints(connection)
        except duckdb.OutOfMemoryException:
            raise
        except duckdb.Error as error:
            warn(f"{self.home.warehouse} is corrupt, so it is made again from the lake. ({error})")
            for file in self.home.scratch.glob(f"{self.home.draft.name}*"):
                file.unlink()

    def _check_files(self) -> list[Damage]:
        """Every file that the build will read must match its checksum. Returns the damage in the others."""
        needed = planner.partitions_read(self.graph, self.catalog, self.changes)
        if damage := find_damage(self.home, needed, reread=True):
            raise GputraceError(describe_damage(self.home, damage))
        return find_damage(self.home, self.catalog.partitions.values())

    def _drop_outdated(self, connection: Connection) -> None:
        """Drop the models that are unwanted or have a new definition, and delete the slices that are out of date."""
        found = "select table_schema || '.' || table_name, table_type = 'VIEW' from information_schema.tables"
        is_view = dict(connection.execute(found).fetchall())
        for step, change in self.changes.items():
            if DEFINITION not in self.built.get(step, {}) or step in self.added:
                continue
            node = self.graph.get(step) if step in self.wanted else None
            if node and not self._starts_again(node, change):
                for source, part in change.gone if node.is_sliced else []:
                    is_part = part != ALL and source in self.catalog.sources
                    condition = f"source = {literal(source)}" + f" and source_partition = {literal(part)}" * is_part
                    connection.execute(f"delete from {quoted(node.relation)} where {condition}")
                continue
            change.recreate = node is not None
            # Format version 1 recorded a model's name, but not its schema.
            recorded, name = self.built[step][DEFINITION].partition(" ")[2], step.rpartition(".")[2]
            for relation in [r for r in is_view if (r == recorded if recorded else r.endswith(f".{name}"))]:
                connection.execute(f"drop {'view' if is_view[relation] else 'table'} {quoted(relation)}")

    def _starts_again(self, node: Node, change: Change) -> bool:
        if node.is_sliced:  # dbt fills a new table directly, and an old one by way of a temporary table
            return change.recreate or len(change.stale) == len(self.wanted[node.id]) - 1
        if node.config.get("full_refresh") is False or node.config.get("materialized") == "snapshot":
            return False
        # A user's incremental model would otherwise keep the rows that were removed.
        return change.recreate or bool(self.removed and change.stale)

    def _check_lake(self, connection: Connection, loads: Change) -> None:
        self.results[RAW_CHECKS] = []
        for partition in (self.catalog.partitions[key] for key in loads.stale):
            tables, suites = get_source(partition.source).schema.tables, self.project.suites.raw[partition.source]
            folder = self.home.root / partition.folder
            self.results[RAW_CHECKS] += check_partition(connection, partition, folder, tables, suites)
        self._stop_on_failure()

    def _run_dbt(self, connection: Connection) -> Iterator[Event]:
        changes = {step: change for step, change in self.changes.items() if step in self.wanted}
        max_rows = self.budget.duckdb_memory // batches.MEMORY_FOR_A_ROW
        rows = batches.rows_by_slice(self.catalog)
        planned = batches.batches(self.graph, changes, rows, max_rows)
        efforts = [batches.efforts(self.graph, batch, rows, max_rows) for batch in planned]
        runs_left = Counter(node_id for batch in planned for node_id in batch)
        if runs_left:
            tests = sum(self.graph[node_id].kind == "test" for node_id in runs_left)
            say(f"Transforming: {count_text(len(runs_left) - tests, 'model')}, {count_text(tests, 'dbt test')}")
        built = {node.id: Built(node, connection) for node in self.graph.values()}
        waiting = dict(self.graph)

        def settled() -> Iterator[Event]:
            for node in [node for node in waiting.values() if not runs_left[node.id]]:
                if not waiting.keys() & node.parents:
                    del waiting[node.id]
                    if node.is_model and node.owner in (None, *self.catalog.sources) and not self._is_empty_study(node):
                        yield built[node.id]
                    elif node.kind == "test":
                        yield from self._checked(node)

        yield from settled()
        with step_progress("transforming", sum(sum(effort.values()) for effort in efforts)) as advance:
            for batch, effort in zip(planned, efforts, strict=True):
                with closing(self._run_batch(connection, batch)) as outcomes:
                    for finished, results in outcomes:
                        node, slices = self.graph[finished.node_id], tuple(batch[finished.node_id].stale)
                        self.results.setdefault(node.id, []).extend(results)
                        if any(result.stops_build for result in results):
                            yield from self._checked(node) if node.kind == "test" else ()
                        elif finished.status != "skipped":
                            advance(effort[node.id])
                            so_far, runs_left[node.id] = built[node.id], runs_left[node.id] - 1
                            seconds, slices = (so_far.seconds or 0) + finished.seconds, so_far.slices + slices
                            built[node.id] = replace(so_far, seconds=seconds, sql=finished.sql, slices=slices)
                            yield from settled()
                self._stop_on_failure()
        if unfinished := [self.graph[node_id].name for node_id in +runs_left]:
            raise GputraceError(f"dbt did not run {', '.join(unfinished[:5])}. The build log says why.")

    def _is_empty_study(self, node: Node) -> bool:
        return node.is_study and self.wanted[node.id].keys() == {DEFINITION}

    def _run_batch(
        self, connection: Connection, batch: batches.Batch
    ) -> Generator[tuple[dbt.Finished, list[CheckResult]], None, None]:
        settings = json.dumps(build_settings(self.budget, self.home.scratch / "spill"))
        target = dbt.Target(self.project.folder, self.home.draft, self.home.root, settings)
        variables = {
            "sources": self.catalog.sources,
            "changes": {self.graph[i].name: asdict(change) for i, change in batch.items() if change.stale != [WHOLE]},
            "added": {self.graph[node_id].name: parts for node_id, parts in self.added.items()},
            "home": str(self.home.root).encode().hex(),  # read only by a copy of the first release's project
        }
        with closing(dbt.build(target, [self.graph[node_id].selector for node_id in batch], variables)) as outcomes:
            for finished in outcomes:
                if finished.node_id not in batch:  # a hook
                    continue
                slices = batch[finished.node_id].stale
                if finished.status == "error":
                    yield finished, [audit.crash_result(self.graph, finished, slices)]
                elif finished.status in ("pass", "warn", "fail"):
                    yield finished, audit.results_of_test(connection, self.graph, finished, slices)
                else:
                    yield finished, []

    def _run_recount(self, connection: Connection, damage: list[Damage]) -> Iterator[Event]:
        recount = Recount(self.home, self.catalog, self.graph, self.wanted, self.changes, damage)
        for node in (node for node in self.graph.values() if node.is_recounted):
            new = self.results[RECOUNT] = recount.results(connection, node)
            if results := new + self.standing.get(RECOUNT, []):
                yield Checked(node, results, is_new=bool(new), is_recount=True)

    def _run_suites(self, connection: Connection) -> Iterator[Event]:
        work = {node.id: self.changes.get(planner.suite_step(node), Change()).stale for node in self.graph.values()}
        if count := sum(map(len, work.values())):
            say(f"Checking: {count_text(count, 'expectation suite')}")
        with step_progress("checking", count, "suites") as advance:
            for node in (node for node in self.graph.values() if node.is_model):
                for source, part in work[node.id]:
                    suite = planner.suite_of(node, self.project.suites)
                    results = audit.results_of_suite(connection, node, suite, source, part)
                    self.results.setdefault(planner.suite_step(node), []).extend(results)
                    advance(1)
                yield from self._checked(node)

    def _checked(self, node: Node) -> Iterator[Checked]:
        new = self.results.get(step_of_check(node), [])
        if results := new + self.standing.get(step_of_check(node), []):
            yield Checked(node, results, is_new=bool(new))

    def _compact(self) -> None:
        """Rewrite the draft. Deleted rows stay in a file's free blocks, and it never shrinks by itself."""
        loose = self.home.draft.replace(self.home.scratch / "loose.duckdb")
        with open_draft(self.home, self.budget) as connection:
            connection.execute(f"attach {literal(loose)} as loose (read_only); copy from database loose to warehouse")
            connection.execute("delete from audit.builds where source not in (select source from audit.loads)")
        loose.unlink()

    def _stop_on_failure(self) -> None:
        results = [result for found in self.results.values() for result in found]
        if any(result.stops_build for result in results):
            raise ChecksFailed(results)
