"""The check that recounts a few of the draft's idle spans from the lake, in plain Python."""

from dataclasses import dataclass, replace

import duckdb

from gputrace.checks.results import CheckResult
from gputrace.errors import explain
from gputrace.files.checksums import Damage, find_damage
from gputrace.home.catalog import Catalog, Partition
from gputrace.home.layout import Home
from gputrace.ingest.recount import Counts
from gputrace.ingest.slices import ALL, Reach, Slice
from gputrace.progress import count_text
from gputrace.sources import get_source
from gputrace.warehouse import span_sample
from gputrace.warehouse.comparison import Comparison, Lake, compare, sources_with_telemetry, telemetry_partitions
from gputrace.warehouse.graph import Graph, Node
from gputrace.warehouse.planner import RECOUNT, Plan
from gputrace.warehouse.span_sample import Sample, Sampler

EXPECTED = "A sample of spans should have the observed and idle minutes that a recount from the lake gives."
# A pod's minutes on one day are its total less its other days, and that subtraction is rounded.
ROUNDING_MINUTES = 1e-6


@dataclass(frozen=True)
class Recount:
    home: Home
    catalog: Catalog
    graph: Graph
    plan: Plan
    damage: list[Damage]  # found among the files that the models did not read

    def results(self, connection: duckdb.DuckDBPyConnection, table: Node) -> list[CheckResult]:
        """Return a result for each source whose readings this build counted."""
        stale = self.plan.change(RECOUNT).stale
        results = []
        for source in (name for name in sources_with_telemetry(self.catalog) if Slice(name) in stale):
            if outcome := self._outcome(connection, table, source):
                status, observed = outcome
                result = CheckResult(table.stage, source, table.name, RECOUNT, status, EXPECTED, observed, "recount")
                results.append(replace(result, defined_in="gputrace/warehouse/recount.py"))
        return results

    def _outcome(self, connection: duckdb.DuckDBPyConnection, table: Node, source: str) -> tuple[str, str] | None:
        """Return the status and what was seen, or None if the slices that were built have no readings."""
        if not connection.execute(f"from {table.relation} where source = ? limit 1", [source]).fetchall():
            return "warn", "No span has a reading, so nothing was recounted."
        counted_in, counts_sql = self._counts_of(source, table)
        slicing = self.plan.slicings[source]
        sampler = Sampler(connection, source, slicing, counts_sql, seed=self.plan.fingerprints[RECOUNT][source, ALL])
        parts = sampler.parts(self._built_parts(source, counted_in))
        if not parts:
            return None
        samples = [sampler.draw(part) for part in parts]
        outcomes = [self._compared(source, sample, counted_in) for sample in samples if sample.counts]
        for status in ("fail", "error", "warn"):
            if found := [outcome for outcome in outcomes if outcome[0] == status]:
                return found[0]
        if not outcomes:
            return "warn", "No span is short enough to recount in a build. `gputrace verify` recounts long ones."
        return "pass", " ".join(observed for _, observed in outcomes)

    def _counts_of(self, source: str, table: Node) -> tuple[Node, str]:
        """Return the model that counts the source's readings by slice, and the SQL that reads its counts."""
        nodes = {node.name: node for node in self.graph.values() if node.is_shipped}
        if pod_totals := nodes.get(f"int_{source}__pod_totals"):
            if pod_totals.is_sliced:
                return pod_totals, span_sample.BY_THE_HOUR
        elif f"int_{source}__span_totals" not in nodes:
            return nodes["int_telemetry_hours"], span_sample.BY_THE_MINUTE
        return table, span_sample.BY_THE_SPAN

    def _built_parts(self, source: str, counted_in: Node) -> list[str]:
        """Name the slices to sample from: those that were rebuilt, or all if only later models have changed."""
        built = [piece.name for piece in self.plan.change(counted_in.id).stale if piece.source == source]
        if built or any(owner == source for owner, _ in (*self.plan.loaded, *self.plan.removed)):
            return built
        return self._all_parts(source, counted_in)

    def _all_parts(self, source: str, counted_in: Node) -> list[str]:
        return [part for owner, part in self.plan.fingerprints[counted_in.id] if owner == source]

    def _compared(self, source: str, sample: Sample, counted_in: Node) -> tuple[str, str]:
        files = self._files(source, sample.parts, set(self._all_parts(source, counted_in)))
        damaged = [item.partition for item in self.damage]
        lake: Lake = {name: [] for name in get_source(source).schema.tables}
        for partition, name in files:
            if partition not in damaged:
                lake[name].append(self.home.root / partition.file(name))
        try:
            outcome = _judged(compare(source, lake, list(sample.counts), sample.counts))
        except Exception as error:  # a check that cannot run is a result, whatever the cause
            outcome = "error", f"The recount could not run: {explain(error).rstrip('.')}."
        # A difference may come from a damaged file that the models did not read, so look for damage now.
        partitions = {partition.key: partition for partition, _ in files}
        if outcome[0] != "pass" and (damage := find_damage(self.home, partitions.values(), reread=True)):
            return "warn", f"Nothing was recounted, because {damage[0].partition.folder} is damaged."
        return outcome

    def _files(self, source: str, parts: set[str], all_parts: set[str]) -> list[tuple[Partition, str]]:
        """List the partitions and tables that the recount needs, without those of other slices."""
        tables, reach = get_source(source).schema.tables, self.plan.slicings[source].reach
        with_readings = {partition.key for partition in telemetry_partitions(self.catalog, source)}
        # Which readings are a job's depends on the other jobs of the same days. A day outdates their groups.
        sampled = (own for own in reach.values() if any(piece.name in parts for piece in own.fills))
        parts = parts | {piece.name for own in sampled for piece in own.outdates if piece.kind == "job_group"}
        files = []
        for partition in self.catalog.of(source):
            own = {piece.name for piece in reach.get(partition.name, Reach()).fills} & all_parts
            for name in partition.tables.keys() & tables.keys():
                is_divided = tables[name].meta.get("sliced_by_row") or (
                    tables[name].is_in_parts and partition.key in with_readings
                )
                if not is_divided or not own or own & parts:
                    files.append((partition, name))
        return files


def _judged(comparisons: list[Comparison]) -> tuple[str, str]:
    different = [comparison for comparison in comparisons if not comparison.matches_within(ROUNDING_MINUTES)]
    if not comparisons:
        return "warn", "No sampled span has a reading, so nothing was recounted."
    if not different:
        return "pass", f"{len(comparisons)} of {count_text(len(comparisons), 'sampled span')} match."
    first = different[0]
    return "fail", (
        f"{len(different)} of {count_text(len(comparisons), 'sampled span')} differ from a recount, such as job_id "
        f"{first.span.job_id[:40]}. The models count {_in_words(first.in_warehouse)}, and the recount "
        f"{_in_words(first.recounted)}."
    )


def _in_words(counts: Counts | None) -> str:
    if counts is None:
        return "no reading"
    gpus = f"{counts.idle_gpu_minutes:.10g} idle of {counts.observed_gpu_minutes:.10g} GPU-minutes"
    if counts.observed_machine_minutes is None:
        return gpus
    return f"{counts.idle_machine_minutes} idle of {counts.observed_machine_minutes} machine-minutes and {gpus}"
