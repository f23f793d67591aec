"""Brings a copy of the warehouse up to date and audits it. Publishing it is the catalogue's job."""

import json
import shutil
from dataclasses import asdict

import duckdb

from gputrace.checks.raw import check_partition
from gputrace.checks.results import CheckResult, ChecksFailed
from gputrace.checks.suites import model_suites
from gputrace.errors import GputraceError, explain
from gputrace.home.budget import Budget
from gputrace.home.catalog import Catalog
from gputrace.home.layout import Home, flush_to_disk
from gputrace.progress import count_text, say
from gputrace.sql import literal
from gputrace.warehouse import dbt, planner, records
from gputrace.warehouse.connection import build_settings, open_draft, use_slice
from gputrace.warehouse.graph import Node, load_graph, parse_folder
from gputrace.warehouse.lake_views import create_raw_views


class Draft:
    def __init__(self, home: Home, catalog: Catalog, budget: Budget, *, from_scratch: bool = False) -> None:
        self.home, self.catalog, self.budget = home, catalog, budget
        self.graph = load_graph()
        self.wanted = planner.wanted_fingerprints(self.graph, catalog)
        self.built: planner.Fingerprints = {}
        home.scratch.mkdir(exist_ok=True)
        home.draft.unlink(missing_ok=True)
        if home.warehouse.exists() and not from_scratch:
            # Only the copy is opened, since a notebook may have locked the original.
            with dbt.importing_meanwhile():
                shutil.copyfile(home.warehouse, home.draft)
                flush_to_disk(home.draft)  # now, during the import, so that publishing has less to flush
            try:
                with open_draft(home, budget) as connection:
                    self.built = records.read_fingerprints(connection)
            except duckdb.Error as error:
                raise GputraceError(
                    f"{home.warehouse} cannot be read ({error}). `gputrace build --full-refresh` makes it anew."
                ) from error
        self.changes = planner.changes(self.built, self.wanted)
        self.results: dict[str, list[CheckResult]] = {}  # by step

    def write(self) -> None:
        """Leave a checked warehouse at `home.draft`, or raise."""
        loads = self.changes.get(planner.RAW_CHECKS, planner.Change())
        with open_draft(self.home, self.budget) as connection:
            records.create_tables(connection, self.graph)
            self._drop_unwanted(connection)
            self._check_lake(connection, loads)
            create_raw_views(connection, self.catalog)
            records.write_loads(connection, self.home, self.catalog)
            records.write_rejects(connection, self.home, self.catalog, loads)
        self._run_dbt()
        with open_draft(self.home, self.budget) as connection:
            self._collect_tests(connection)
            self._run_suites(connection)
            records.write_checks(connection, self.changes, self.results)
            records.write_build(connection, self.home, loads.stale)
            records.write_fingerprints(connection, self.wanted)
            records.write_comments(connection, self.graph, self.catalog.is_synthetic(self.home))
            connection.execute("checkpoint")

    def compact(self) -> None:
        """Rewrite the draft. Deleted rows stay in a file's free blocks, and it never shrinks by itself."""
        loose = self.home.draft.replace(self.home.scratch / "loose.duckdb")
        with open_draft(self.home, self.budget) as connection:
            connection.execute(f"attach {literal(loose)} as loose (read_only); copy from database loose to warehouse")
            connection.execute("delete from audit.builds where source not in (select source from audit.loads)")

    def _drop_unwanted(self, connection: duckdb.DuckDBPyConnection) -> None:
        """Drop models that are no longer wanted, or that changed between view and table."""
        wanted = {(node.relation, node.kind) for node in self.graph.values() if node.id in self.wanted}
        ours = {step.rpartition(".")[2] for step in self.built if step.startswith("model.")}
        found = connection.execute("select table_schema, table_name, table_type from information_schema.tables")
        for schema, name, table_type in found.fetchall():
            kind = "view" if table_type == "VIEW" else "table"
            if name in ours and (f"{schema}.{name}", kind) not in wanted:
                connection.execute(f"drop {kind} {schema}.{name}")

    def _check_lake(self, connection: duckdb.DuckDBPyConnection, loads: planner.Change) -> None:
        for partition in self.catalog.partitions.values():
            if lost := [name for name in partition.tables if not (self.home.root / partition.file(name)).exists()]:
                raise GputraceError(
                    f"{self.home.root / partition.file(lost[0])} is missing from the lake. Restore it, load it again "
                    f"with `gputrace build {partition.source}`, or run `gputrace remove {partition.source}`."
                )
        partitions = [self.catalog.partitions[key] for key in loads.stale]
        self.results[planner.RAW_CHECKS] = [
            result for p in partitions for result in check_partition(connection, p, self.home.root / p.folder)
        ]
        self._stop_on_failure()

    def _run_dbt(self) -> None:
        nodes = [node for node in self.graph.values() if node.id in self.changes and node.id in self.wanted]
        nodes = [node for node in nodes if node.kind != "test" or self.changes[node.id].stale]
        if not nodes:
            return
        tests = sum(node.kind == "test" for node in nodes)
        say(f"Transforming: {count_text(len(nodes) - tests, 'model')}, {count_text(tests, 'dbt test')}")
        variables = {
            "home": str(self.home.root).encode().hex(),  # dbt would read braces in a path as Jinja
            "sources": sorted({source for node in nodes for source, _ in self.changes[node.id].stale}),
            "changes": {node.name: asdict(self.changes[node.id]) for node in nodes},
        }
        command = ["build", "--indirect-selection", "empty", "--vars", json.dumps(variables), "--select"]
        outcome = dbt.invoke(
            [*command, *(node.name for node in nodes)],
            self.home.scratch,
            self.home.draft,
            build_settings(self.budget, self.home.scratch / "spill"),
            dbt.load_manifest(parse_folder()),
        )
        self.results["dbt_errors"] = [
            self._crash_result(self.graph[result.node.unique_id], result.message)
            for result in outcome.result
            if result.status == "error"
        ]

    def _crash_result(self, node: Node, message: str) -> CheckResult:
        text = " ".join(explain(GputraceError(message)).split())[:600]
        sources = ", ".join(sorted({source for source, _ in self.changes[node.id].stale})) or node.owner or "all"
        model = self.graph[node.tested or node.id]
        return CheckResult(model.stage, sources, model.name, f"{node.name}_runs", "error", "no error", text, "dbt")

    def _collect_tests(self, connection: duckdb.DuckDBPyConnection) -> None:
        rows = connection.execute("delete from meta.test_runs returning *").fetchall()
        for test_id, source, partition, failures, example in rows:
            test = self.graph[test_id]
            model = self.graph[test.tested or test_id]
            status = "pass" if not failures else "warn" if test.meta["severity"] == "warn" else "fail"
            observed = f"{count_text(failures, 'offending row')}, such as {example}" if failures else "as expected"
            expected = test.meta.get("expects") or test.description or "no offending rows"
            result = CheckResult(
                model.stage, source, model.name, test.name, status, expected, observed, "dbt", partition
            )
            self.results.setdefault(test_id, []).append(result)
        self._stop_on_failure()

    def _run_suites(self, connection: duckdb.DuckDBPyConnection) -> None:
        suites = model_suites()
        work = [
            (node, *part)
            for node in self.graph.values()
            for part in self.changes.get(planner.suite_step(node), planner.Change()).stale
        ]
        if not work:
            return
        say(f"Checking: {count_text(len(work), 'expectation suite')}")
        from gputrace.checks.gx import run_suite

        for node, source, partition in work:
            use_slice(connection, source, partition)
            query = f"select * from {node.relation}"
            if node.kind == "table":
                query += f" where source = {literal(source)}"
                query += f" and source_partition = {literal(partition)}" if partition != "all" else ""
            place = {"stage": node.stage, "source": source, "table_name": node.name, "source_partition": partition}
            results = run_suite(connection, query, planner.suite_of(node, suites), **place)
            self.results.setdefault(planner.suite_step(node), []).extend(results)
        use_slice(connection, None)
        self._stop_on_failure()

    def _stop_on_failure(self) -> None:
        results = [result for found in self.results.values() for result in found]
        if any(result.stops_build for result in results):
            raise ChecksFailed(results)
