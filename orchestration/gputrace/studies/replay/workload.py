"""Reads what a replay runs: the window's jobs, and the others that share the nodes with them."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from duckdb import DuckDBPyConnection

from gputrace.warehouse.connection import fetch
from gputrace.warehouse.coverage import Coverage
from gputrace.window import Window

# A row's role. Only the first is scored, and the last two cannot be replayed.
SCORED, RUNNING, WAITING, LATER, WITHOUT_GPU, BEGAN_EARLIER, NO_SUBMIT_TIME = range(7)

_JOBS = f"""
chosen as not materialized (
    select *,
        coalesce(censored in ('start', 'both'), false) as began_earlier,
        coalesce(gpus > 0 or gpu_sharing in ('shard', 'mps'), false) as uses_gpus,
        coalesce(submit_offset_s >= $since and not began_earlier, false) as is_new,
        if(submit_offset_s < $until, {SCORED}, {LATER})::tinyint as role_if_new
    from marts.jobs
    where source = $source and cluster = $cluster and run_s > 0
        and coalesce(submit_offset_s, start_offset_s) < if(is_new, $horizon, $until)
)
"""
# Without an inventory, a job holds its largest attempt's GPUs for the sum of their run times.
_WHOLE_JOBS = """
select job_key, job_id, user_id, account, virtual_cluster, qos, submit_offset_s as submit_s,
    greatest(submit_offset_s, least(coalesce(epoch(eligible_at), submit_offset_s), start_offset_s)) as eligible_s,
    if(gpus > 0, gpus, null) as gpus, run_s, 0.0::double as ran_s, gpu_seconds, time_limit_s,
    start_offset_s as recorded_start_s, end_offset_s as recorded_end_s,
    coalesce(eligible_wait_s, wait_s) as recorded_wait_s, role_if_new as role, false as was_running
from chosen where is_new and uses_gpus
"""
_ATTEMPTS = f"""
with attempts as (
    select
        job_key, spans.span_number, jobs.job_id, jobs.user_id, spans.account, spans.virtual_cluster, spans.qos,
        jobs.uses_gpus, jobs.is_new, jobs.role_if_new, jobs.began_earlier, jobs.submit_offset_s, spans.run_s,
        spans.gpu_seconds, spans.status = 'resized' as ends_in_resize, jobs.job_id = jobs.array_job_id as is_last_task,
        spans.start_offset_s as recorded_start_s, spans.end_offset_s as recorded_end_s,
        -- A job with no start that came before the window is taken to have started when it was submitted.
        coalesce(spans.start_offset_s, jobs.submit_offset_s) as held_from_s,
        coalesce(spans.end_offset_s, held_from_s + spans.run_s) as held_until_s,
        spans.start_offset_s is not distinct from jobs.start_offset_s as is_first,
        least(spans.start_offset_s, coalesce(
            requests.eligible_offset_s, if(is_first, epoch(jobs.eligible_at), null),
            spans.start_offset_s - spans.wait_s, if(is_first, jobs.submit_offset_s, null), spans.start_offset_s
        )) as joined_s,
        if(coalesce(spans.wait_s, if(is_first, jobs.wait_s, null)) is null, null, spans.start_offset_s - joined_s)
            as recorded_wait_s,
        if(jobs.gpu_sharing in ('shard', 'mps') and spans.gpus = 0, requests.card_fraction, coalesce(spans.gpus, 0))
            as gpus,
        nullif(spans.nodes, 0) as nodes, coalesce(requests.cpu_cores, spans.cpu_cores) as cpu_cores,
        requests.memory_gib, coalesce(requests.time_limit_s, jobs.time_limit_s) as time_limit_s,
        case
            when requests.gpu_models is not null then array_to_string(requests.gpu_models, '|')
            when requests.accepts_any_gpu_model is not true then replace(jobs.gpu_model, '+', '|')
        end as gpu_models
    from (from chosen where {{which}}) as jobs
    inner join (from marts.job_spans where source = $source and cluster = $cluster) as spans using (job_key)
    left join (from marts.job_requests where source = $source and cluster = $cluster) as requests
        using (job_key, span_number)
    where spans.run_s > 0
),
timed as (
    select *, not is_new and (held_from_s <= $since or (began_earlier and is_first)) as was_running,
        case
            when submit_offset_s is null and not began_earlier then {NO_SUBMIT_TIME}
            when began_earlier and $cold_start then {BEGAN_EARLIER}
            when is_new then role_if_new
            when was_running then {RUNNING}
            else {WAITING}
        end::tinyint as own_role
    from attempts
    where is_new or (
        held_until_s > $since and joined_s < $horizon
        and (not $cold_start or began_earlier or submit_offset_s is null)
    )
),
placed as (
    select job_key, span_number, list(machine_id) as machines,
        count(*) filter (machine_id in (select unnest($gpu_nodes::varchar[]))) as gpu_nodes
    from marts.placements
    semi join (from timed where was_running or not uses_gpus) using (job_key, span_number)
    where source = $source and cluster = $cluster
    group by all
),
cpu_nodes as (
    select distinct cpu_cores, memory_gib, string_split(partitions, ',') as partitions
    from marts.machines where source = $source and cluster = $cluster and gpus = 0
),
-- Where the log names no node, a job with no GPU is known to have used a GPU node only if no other could hold it.
elsewhere as (
    select job_key, span_number
    from (from timed anti join placed using (job_key, span_number) where not uses_gpus) as unplaced
    semi join cpu_nodes
        on coalesce(unplaced.cpu_cores / coalesce(nodes, 1) <= cpu_nodes.cpu_cores, true)
        and coalesce(unplaced.memory_gib / coalesce(nodes, 1) <= cpu_nodes.memory_gib, true)
        and coalesce(list_contains(cpu_nodes.partitions, virtual_cluster), true)
),
parts as (
    select *, if(uses_gpus, 1, coalesce(gpu_nodes / len(machines), 1)) as part
    from timed left join placed using (job_key, span_number) anti join elsewhere using (job_key, span_number)
    where uses_gpus or (part > 0 and coalesce(cpu_cores, memory_gib) is not null and own_role <= {LATER})
)
select job_key, span_number, job_id, user_id, account, virtual_cluster, qos,
    coalesce(submit_offset_s, recorded_start_s) as submit_s,
    if(was_running, held_from_s, joined_s) as eligible_s, gpus, run_s,
    if(was_running, least(greatest($since - held_from_s, 0), run_s), 0) as ran_s,
    gpu_seconds, time_limit_s, recorded_start_s, recorded_end_s, recorded_wait_s,
    if(uses_gpus, own_role, {WITHOUT_GPU})::tinyint as role, was_running, if(was_running, machines, null) as machines,
    round(nodes * part)::integer as nodes, cpu_cores * part as cpu_cores, memory_gib * part as memory_gib,
    if(uses_gpus, gpu_models, null) as gpu_models, ends_in_resize, is_last_task
from parts
"""
_IDS = "length(job_id), job_id, job_key"
# Later jobs can pass those of the window. They go on arriving for as long again, or for its longest recorded wait.
_HORIZON = """
select $until + greatest($until - min(submit_offset_s), max(wait_s)) from marts.jobs
where source = $source and cluster = $cluster and submit_offset_s >= $since and submit_offset_s < $until
"""
_NEVER_STARTED = """
select count(*) from marts.jobs
where source = ? and cluster = ? and submit_offset_s >= ? and submit_offset_s < ? and span_count = 0
    and requested_gpus > 0
"""


@dataclass(frozen=True)
class Workload:
    """One row for each job or attempt, in the order of submission. A job's attempts follow each other."""

    cluster: str
    table: pa.Table
    since_s: float
    never_started: int  # the window's jobs that asked for GPUs and never started. They have no run time to replay
    load: float = 1  # from `load_from_s` on, jobs arrive this many times as densely as in the log
    load_from_s: float = math.inf
    scored_periods: tuple[Window, ...] = (Window(),)

    @classmethod
    def read(
        cls,
        connection: DuckDBPyConnection,
        source: str,
        cluster: str,
        window: Window,
        *,
        gpu_nodes: list[str] | None,
        cold_start: bool,
    ) -> "Workload":
        """With the names of the `gpu_nodes`, each attempt is a row, and so are jobs with no GPU that used those."""
        place = {"source": source, "cluster": cluster, "since": window.since_s, "until": window.until_s}
        [(never_started,)] = connection.execute(_NEVER_STARTED, list(place.values())).fetchall()
        horizon_s = None
        if window.until_s < math.inf and not cold_start:
            [(horizon_s,)] = connection.execute(_HORIZON, place).fetchall()
        place["horizon"] = window.until_s if horizon_s is None else horizon_s
        older = "uses_gpus and not is_new"
        if gpu_nodes is not None:
            # Slurm gives an array's own id, which is the lowest, to the task that it starts last.
            rows, order = _ATTEMPTS.format(which="true"), f"submit_s, is_last_task is true, {_IDS}"
        elif len(fetch(connection, f"with {_JOBS} from chosen where {older} limit 1", **place)):
            rows, order = f"({_WHOLE_JOBS}) union all by name ({_ATTEMPTS.format(which=older)})", f"submit_s, {_IDS}"
        else:  # much quicker than the union
            table = fetch(connection, f"with {_JOBS} {_WHOLE_JOBS} order by submit_s, {_IDS}", **place)
            return cls(cluster, table, window.since_s, never_started)
        sql = f"with {_JOBS} from ({rows}) order by {order}, recorded_start_s, span_number"
        table = fetch(connection, sql, **place, cold_start=cold_start, gpu_nodes=gpu_nodes or [])
        return cls(cluster, table, window.since_s, never_started)

    def __len__(self) -> int:
        return self.table.num_rows

    def numbers(self, column: str) -> np.ndarray:
        """NULL becomes NaN."""
        if column not in self._arrays:
            self._arrays[column] = self.table[column].to_numpy()
        return self._arrays[column]

    @cached_property
    def _arrays(self) -> dict[str, np.ndarray]:
        return {}

    @cached_property
    def roles(self) -> np.ndarray:
        return self.numbers("role")

    @cached_property
    def job_of(self) -> np.ndarray:
        """Numbers each row's job, from 0."""
        keys = self.numbers("job_key")
        return np.cumsum(np.r_[False, keys[1:] != keys[:-1]])[: len(keys)]

    @property
    def scored_submits_s(self) -> np.ndarray:
        return self.numbers("submit_s")[self.roles == SCORED]

    def count_jobs(self, rows: np.ndarray) -> int:
        return int(np.count_nonzero(np.diff(self.job_of[rows], prepend=-1)))

    def filtered(self, keep: np.ndarray) -> "Workload":
        return self if keep.all() else replace(self, table=self.table.filter(keep))

    def scoring(self, coverage: Coverage) -> "Workload":
        """A job from an hour that the log does not cover lacks its rivals. It still holds nodes, and is not scored."""
        is_outside = (self.roles == SCORED) & ~coverage.includes(self.numbers("submit_s"))
        roles = pa.array(np.where(is_outside, LATER, self.roles), pa.int8())
        table = self.table.set_column(self.table.column_names.index("role"), "role", roles)
        return replace(self, table=table, scored_periods=tuple(coverage.stretches()))

    def with_load(self, load: float) -> "Workload":
        """Jobs arrive that many times as densely, from the window's first submission on."""
        if load == 1:
            return self
        loaded, table = replace(self, load=load, load_from_s=self.scored_submits_s[0]), self.table
        for name in ("submit_s", "eligible_s"):
            table = table.set_column(table.column_names.index(name), name, pa.array(loaded.moved(self.numbers(name))))
        return replace(loaded, table=table)

    def moved(self, recorded_s: np.ndarray) -> np.ndarray:
        """Where these times of the log lie in the replay."""
        if self.load == 1:
            return recorded_s
        first_s = self.load_from_s
        return np.where(recorded_s > first_s, first_s + np.floor((recorded_s - first_s) / self.load), recorded_s)


def group_numbers(table: pa.Table, columns: list[str]) -> tuple[np.ndarray, np.ndarray]:
    """Number the rows by these columns' values. Return each row's number, and one row for each number."""
    numbers = np.zeros(table.num_rows, np.int64)
    for name in columns:
        values = pc.dictionary_encode(table[name].combine_chunks(), null_encoding="encode")
        numbers = numbers * len(values.dictionary) + values.indices.to_numpy()
        if name != columns[0]:  # the first column's numbers have no gaps
            numbers = pc.dictionary_encode(pa.array(numbers)).indices.to_numpy().astype(np.int64)
    examples = np.zeros(numbers.max(initial=-1) + 1, np.int64)
    examples[numbers] = np.arange(len(numbers))
    return numbers, examples
