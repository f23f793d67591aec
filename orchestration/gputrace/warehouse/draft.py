"""Brings a copy of the warehouse up to date and audits it. Publishing it is the catalogue's job."""

from collections.abc import Iterator

import duckdb

from gputrace.checks.raw import check_partition
from gputrace.errors import GputraceError
from gputrace.files.checksums import Damage, describe_damage, find_damage
from gputrace.home.budget import Budget
from gputrace.home.catalog import Catalog
from gputrace.progress import count_text, say, step_progress, warn
from gputrace.sources import get_source
from gputrace.sql import literal, quoted
from gputrace.warehouse import audit, planner, records
from gputrace.warehouse.connection import open_draft, read_every_table
from gputrace.warehouse.copying import Block, WarehouseCopy, crc_of_blocks, crc_of_changed
from gputrace.warehouse.events import Event, Results
from gputrace.warehouse.graph import load_graph
from gputrace.warehouse.lake_views import create_raw_views
from gputrace.warehouse.migration import migrate_warehouse
from gputrace.warehouse.planner import DEFINITION, RAW_CHECKS, RECOUNT
from gputrace.warehouse.project import Project
from gputrace.warehouse.recount import Recount
from gputrace.warehouse.sliced_tables import delete_slices
from gputrace.warehouse.transforming import Transformation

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
        self.copied: list[Block] = []  # the blocks that the draft's file started with
        self.home.scratch.mkdir(exist_ok=True)
        if copy:
            self._start_from(copy)
        # A full refresh rebuilds the studies that the warehouse had.
        kept = catalog.studied if from_scratch else planner.still_studied(self.graph, catalog, self.built)
        self.studied = [source for source in catalog.sources if with_studies or source in kept]
        self.plan = planner.plan_build(self.graph, catalog, project.suites, self.built, self.studied)

    def write(self) -> Iterator[Event]:
        """Leave a checked warehouse at `home.draft`, or raise. No model's event comes before its parents'."""
        plan, damage = self.plan, self._check_files()
        with open_draft(self.home, self.budget) as connection:
            records.create_tables(connection, self.graph)
            records.delete_checks(connection, plan.changes)
            results = Results(audit.stored_results(connection))
            self._drop_outdated(connection)
            self._check_lake(connection, results)
            needed = planner.needed_nodes(self.graph, self.catalog.sources)
            create_raw_views(connection, self.catalog, {node.owner for node in needed if node.owner}, damage)
            records.write_contents(connection, self.home, self.catalog)
            records.write_rejects(connection, self.home, self.catalog, plan)
            dbt = Transformation(connection, self.project, self.graph, self.catalog, plan, self.budget, results)
            yield from dbt.run()
            for node in (node for node in self.graph.values() if node.is_recounted):
                results.add(
                    RECOUNT, Recount(self.home, self.catalog, self.graph, plan, damage).results(connection, node)
                )
                yield from results.event(node, is_recount=True)
            yield from self._run_suites(connection, results)
            results.stop_on_failure()
            records.write_checks(connection, results.new)
            records.write_build(connection, self.home, plan.loaded)
            records.write_fingerprints(connection, plan.fingerprints)
            records.write_comments(connection, self.graph, self.catalog.is_synthetic(self.home))
            connection.execute("checkpoint")
        if plan.removed:
            self._compact()

    def crc(self) -> str:
        """The CRC of the file that `write` left."""
        return crc_of_changed(self.home.draft, self.copied)

    def _start_from(self, copy: WarehouseCopy) -> None:
        """Start from the published file, unless it is corrupt. Only the copy is opened: a notebook may hold a lock."""
        blocks = copy.move_to_draft()
        is_as_published = crc_of_blocks(blocks) == self.catalog.warehouse_crc
        # A damaged block that DuckDB writes again may start as it did before, so such a file is read whole.
        self.copied = blocks if is_as_published else []
        try:
            with open_draft(self.home, self.budget) as connection:
                if not is_as_published:  # it may be corrupt, or a user may just have added a table
                    read_every_table(connection)
                migrate_warehouse(connection)
                self.built = records.read_fingerprints(connection)
        except duckdb.OutOfMemoryException:
            raise
        except duckdb.Error as error:
            warn(f"{self.home.warehouse} is corrupt, so it is made again from the lake. ({error})")
            self.copied = []
            for file in self.home.scratch.glob(f"{self.home.draft.name}*"):
                file.unlink()

    def _check_files(self) -> list[Damage]:
        """Raise if a file that the build will read is damaged. Return the damage found in the other files."""
        if damage := find_damage(self.home, self.plan.read, reread=True):
            raise GputraceError(describe_damage(self.home, damage))
        return find_damage(self.home, self.catalog.partitions.values())

    def _drop_outdated(self, connection: Connection) -> None:
        """Drop the models that are unwanted or have a new definition, and delete the slices that are out of date."""
        found = "select table_schema || '.' || table_name, table_type = 'VIEW' from information_schema.tables"
        is_view = dict(connection.execute(found).fetchall())
        for step, change in self.plan.changes.items():
            if DEFINITION not in self.built.get(step, {}):
                continue
            if change.recreate or step not in self.plan.fingerprints:
                relation = self.built[step][DEFINITION].partition(" ")[2]
                if relation in is_view:
                    connection.execute(f"drop {'view' if is_view[relation] else 'table'} {quoted(relation)}")
            elif self.graph[step].is_sliced and not change.added:
                delete_slices(connection, self.graph[step], change.gone)

    def _check_lake(self, connection: Connection, results: Results) -> None:
        for partition in (self.catalog.partitions[key] for key in self.plan.loaded):
            tables, suites = get_source(partition.source).schema.tables, self.project.suites.raw[partition.source]
            folder = self.home.root / partition.folder
            results.add(RAW_CHECKS, check_partition(connection, partition, folder, tables, suites))
        results.stop_on_failure()

    def _run_suites(self, connection: Connection, results: Results) -> Iterator[Event]:
        work = {node.id: self.plan.change(planner.suite_step(node)).stale for node in self.graph.values()}
        if count := sum(map(len, work.values())):
            say(f"Checking: {count_text(count, 'expectation suite')}")
        with step_progress("checking", count, "suites") as advance:
            for node in (node for node in self.graph.values() if node.is_model):
                for piece in work[node.id]:
                    suite = planner.suite_of(node, self.project.suites)
                    results.add(planner.suite_step(node), audit.results_of_suite(connection, node, suite, piece))
                    advance(1)
                yield from results.event(node)

    def _compact(self) -> None:
        """Copy the draft to a new file, because deleted rows stay in the free blocks of a DuckDB file."""
        loose = self.home.draft.replace(self.home.scratch / "loose.duckdb")
        with open_draft(self.home, self.budget) as connection:
            connection.execute(f"attach {literal(loose)} as loose (read_only); copy from database loose to warehouse")
            connection.execute("delete from audit.builds where source not in (select source from audit.loads)")
        loose.unlink()
        self.copied = []
