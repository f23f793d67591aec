"""The inputs of Slurm's multifactor priority, for each job of a replay."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from duckdb import DuckDBPyConnection

from gputrace.progress import count_text
from gputrace.studies.replay.fair_tree import FairTree, Usage
from gputrace.studies.replay.policies.fairshare import Fairshare, Weights
from gputrace.studies.replay.simulation import PolicyMaker
from gputrace.studies.replay.slurm_settings import SlurmSettings
from gputrace.studies.replay.workload import Workload, group_numbers
from gputrace.warehouse.connection import fetch

HALF_LIVES_REMEMBERED = 20  # older usage weighs less than a millionth
_ASSOCIATION = ["account", "user_id", "virtual_cluster"]
# Slurm bills a job's CPUs, unless its partition has TRESBillingWeights.
_SPANS = """
select job_key, spans.account, jobs.user_id, spans.virtual_cluster, spans.qos, spans.start_offset_s as start_s,
    spans.end_offset_s as end_s, coalesce(spans.nodes, 1)::double as nodes,
    coalesce(spans.cpu_cores, 0)::double as cpu_cores, coalesce(requests.billing, spans.cpu_cores, 0) as billing
from marts.job_spans as spans
inner join marts.jobs using (job_key)
left join marts.job_requests as requests using (job_key, span_number)
where spans.source = ? and spans.cluster = ? and spans.run_s > 0 and spans.end_offset_s > ?
order by start_s desc, job_key
"""
_CLUSTER_SIZE = "select count(*), sum(cpu_cores) from marts.machines where source = ? and cluster = ?"


class UsageHistory:
    """What the warehouse has for a window's priorities. It is read once for all the window's replays."""

    def __init__(self, connection: DuckDBPyConnection, settings: SlurmSettings, since_s: float) -> None:
        self.half_life_s = settings.seconds("PriorityDecayHalfLife")
        oldest_s = since_s - HALF_LIVES_REMEMBERED * self.half_life_s if self.half_life_s else -np.inf
        self.spans = fetch(connection, _SPANS, settings.source, settings.cluster, oldest_s)
        [self.cluster_size] = connection.execute(_CLUSTER_SIZE, [settings.source, settings.cluster]).fetchall()


class Priorities:
    def __init__(self, history: UsageHistory, settings: SlurmSettings, workload: Workload) -> None:
        self.history, self.spans, self.settings, self.workload = history, history.spans, settings, workload
        both = pa.concat_tables([table.select(_ASSOCIATION) for table in (self.spans, workload.table)])
        groups, examples = group_numbers(both, _ASSOCIATION)
        associations = [tuple(row.values()) for row in both.take(examples).to_pylist()]
        self.tree = FairTree(settings.shares, associations)
        leaves = np.array([self.tree.leaf(*association) for association in associations], int)[groups]
        self.span_leaves, self.leaves = leaves[: len(self.spans)], leaves[len(self.spans) :]
        self.span_rates = self._of(self.spans, "qos", "UsageFactor", 1) * self.spans["billing"].to_numpy()
        # What a job's latest attempt had stands for all of its attempts.
        self.span_of = pc.index_in(workload.table["job_key"], self.spans["job_key"].combine_chunks()).to_numpy()

    def maker(self, *, cold_start: bool) -> PolicyMaker:
        settings, table = self.settings, self.workload.table
        age_from = "submit_s" if settings.has_flag("ACCRUE_ALWAYS") else "eligible_s"
        weights = Weights(
            age=settings.number("PriorityWeightAge"),
            fair_share=settings.number("PriorityWeightFairShare"),
            max_age_s=settings.seconds("PriorityMaxAge"),
            period_s=max(settings.seconds("PriorityCalcPeriod"), 1),
            tiers=self._of(table, "partition", "PriorityTier", 1).tolist(),
            fixed=self._fixed_priorities().tolist(),
            age_from_s=self.workload.numbers(age_from).tolist(),
            leaves=self.leaves.tolist(),
            rates=self.span_rates[self.span_of].tolist(),
        )

        def make(numbers: np.ndarray) -> Fairshare:
            recorded = self._recorded_usage(numbers, cold_start=cold_start)
            recorded[:, 0] = self.workload.moved(recorded[:, 0])
            usage = Usage(self.tree.size, self.history.half_life_s, recorded)
            return Fairshare(weights, self.tree, usage)

        return make

    def gaps(self) -> Iterator[str]:
        """Where this differs from what Slurm would compute."""
        settings = self.settings
        for weight, scope, setting, flag in (
            ("PriorityWeightPartition", "partition", "PriorityJobFactor", "--partitions"),
            ("PriorityWeightQOS", "qos", "Priority", "--qos"),
        ):
            if settings.number(weight) and not settings.of_each(scope, setting):
                yield f"fairshare leaves out {weight}, which needs `gputrace build slurm {flag} FILE`."
        if settings.number("PriorityWeightJobSize") and not self.history.cluster_size[0]:
            yield "fairshare leaves out PriorityWeightJobSize, which needs `gputrace build slurm --inventory FILE`."
        unknown = [flag for flag in ("NO_FAIR_TREE", "DEPTH_OBLIVIOUS") if settings.has_flag(flag)]
        for setting in (
            "PriorityWeightAssoc",
            "PriorityWeightTRES",
            "PriorityUsageResetPeriod",
            "PrioritySiteFactorPlugin",
        ):
            if settings.text(setting).upper() not in ("", "0", "NONE", "SITE_FACTOR/NONE"):
                unknown.append(setting)
        if unknown:
            yield f"fairshare does not follow the cluster's {', '.join(unknown)}."
        if self.tree.unlisted and settings.shares:
            yield f"The shares lack {count_text(self.tree.unlisted, 'user')} of the log. Each is given one share."

    def _recorded_usage(self, numbers: np.ndarray, *, cold_start: bool) -> np.ndarray:
        """The jobs that this queue replays count as recorded up to the window, and all others throughout."""
        since_s, keys = self.workload.since_s, self.workload.numbers("job_key")[numbers]
        start_s, end_s = (self.spans[name].to_numpy() for name in ("start_s", "end_s"))
        end_s = np.where(np.isin(self.spans["job_key"].to_numpy(), keys), np.minimum(end_s, since_s), end_s)
        counts = end_s > start_s
        if cold_start:
            counts &= start_s >= since_s
        leaves, rates = self.span_leaves[counts], self.span_rates[counts]
        return np.r_[np.c_[start_s[counts], leaves, rates], np.c_[end_s[counts], leaves, -rates]]

    def _fixed_priorities(self) -> np.ndarray:
        """The part that does not change while a job waits."""
        settings, total = self.settings, self.settings.number("PriorityWeightJobSize") * self._size_factors()
        for weight, scope, setting, flag in (
            ("PriorityWeightPartition", "partition", "PriorityJobFactor", "NO_NORMAL_PART"),
            ("PriorityWeightQOS", "qos", "Priority", "NO_NORMAL_QOS"),
        ):
            factors = self._of(self.workload.table, scope, setting, 0)
            if not (settings.has_flag(flag) or settings.has_flag("NO_NORMAL_ALL")):
                factors = factors / (max(settings.of_each(scope, setting).values(), default=0) or 1)
            total += settings.number(weight) * factors
        return total

    def _size_factors(self) -> np.ndarray:
        all_nodes, all_cpus = self.history.cluster_size
        if not all_nodes:
            return np.zeros(len(self.workload))
        nodes = self.spans["nodes"].to_numpy()[self.span_of] / all_nodes
        cpus = self.spans["cpu_cores"].to_numpy()[self.span_of] / all_cpus if all_cpus else nodes
        if self.settings.has_flag("SMALL_RELATIVE_TO_TIME"):
            minutes = np.nan_to_num(self.workload.numbers("time_limit_s") / 60, nan=np.inf)
            factors = np.maximum(nodes, cpus) / np.maximum(minutes, 1)
        else:
            factors = (nodes + cpus) / 2
        favours_small = self.settings.text("PriorityFavorSmall").lower() == "yes"
        return np.clip(1 - factors if favours_small else factors, 0, 1)

    def _of(self, table: pa.Table, scope: str, setting: str, otherwise: float) -> np.ndarray:
        """Each row's value of a setting of its partition or QOS."""
        values, column = self.settings.of_each(scope, setting), "qos" if scope == "qos" else "virtual_cluster"
        places = pc.index_in(table[column], pa.array(list(values), pa.string())).fill_null(-1).to_numpy()
        return np.array([*values.values(), otherwise], float)[places]
