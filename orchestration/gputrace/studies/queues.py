"""The queues that a cluster's jobs are replayed on."""

from dataclasses import dataclass
from decimal import ROUND_HALF_UP, Decimal

from duckdb import DuckDBPyConnection

from gputrace.errors import UsageError
from gputrace.progress import count_text
from gputrace.studies.arrivals import Arrivals

GPUS_PER_NODE = 8
MAX_NODES = 1_000_000
OTHERS = "*"  # the queue of every virtual cluster that has none of its own

_QUOTAS = """
select virtual_cluster, quantile_disc(gpus, 0.5) from marts.daily_quotas
where source = $source and cluster = $cluster and epoch(day) / 86400 between $first_day and $last_day
group by all having count(gpus) > 0
"""
_CAPACITY = """
select '*', quantile_disc(capacity_gpu_hours, 0.5) from marts.hourly_cluster_usage
where source = $source and cluster = $cluster and floor(trace_hour / 24) between $first_day and $last_day
having count(capacity_gpu_hours) > 0
"""
_PEAK = (
    "select '*', max(peak_gpus) from marts.node_demand where source = $source and cluster = $cluster group by source"
)


@dataclass(frozen=True)
class Queues:
    shapes: dict[str, tuple[int, int]]  # by virtual cluster: its nodes, and the GPUs of each
    sized_by: str

    @classmethod
    def of(cls, connection: DuckDBPyConnection, jobs: Arrivals) -> "Queues":
        """From the best that the warehouse knows of the days on which these jobs arrive."""
        place = {"source": jobs.source, "cluster": jobs.cluster}
        days = place | {"first_day": jobs.submit_s[0] // 86400, "last_day": jobs.submit_s[-1] // 86400}
        for sql, parameters, text in (
            (_QUOTAS, days, "the median of each virtual cluster's daily GPUs"),
            (_CAPACITY, days, "the median capacity"),
            (_PEAK, place, "the most GPUs held at once"),
        ):
            if rows := connection.execute(sql, parameters).fetchall():
                return cls({name: (int(gpus // GPUS_PER_NODE), GPUS_PER_NODE) for name, gpus in rows}, text)
        return cls({}, "no known capacity")

    @property
    def gpus(self) -> int:
        return sum(max(nodes, 0) * size for nodes, size in self.shapes.values())

    def scaled(self, scale: float) -> "Queues":
        """A queue of no nodes does not exist, so it does not grow."""
        shapes = {
            name: (max(1, int((Decimal(str(scale)) * nodes).to_integral_value(ROUND_HALF_UP))), size)
            for name, (nodes, size) in self.shapes.items()
            if nodes > 0
        }
        if any(nodes > MAX_NODES for nodes, _ in shapes.values()):
            raise UsageError(f"A queue can have at most {MAX_NODES:,} nodes. Give --nodes, or a smaller --gpus-scale.")
        return Queues(shapes, self.sized_by + f", times {scale:g}" * (scale != 1))

    def __str__(self) -> str:
        queues = count_text(len(self.shapes), "queue")
        nodes = count_text(sum(count for count, _ in self.shapes.values()), "node")
        return f"{queues} with {nodes} and {count_text(self.gpus, 'GPU')}, from {self.sized_by}"
