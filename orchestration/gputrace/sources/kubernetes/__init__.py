"""Your own Kubernetes clusters, from kube-state-metrics and a GPU exporter. See docs/sources/kubernetes.md."""

from types import MappingProxyType

from gputrace.errors import UsageError
from gputrace.findings.colours import Style
from gputrace.home.catalog import Partition
from gputrace.home.layout import Home
from gputrace.ingest.clusters import cluster_name, partitions_of_cluster
from gputrace.ingest.lazy import Lazy
from gputrace.ingest.prometheus.periods import day_of
from gputrace.ingest.prometheus.source import OPTIONS, PrometheusSource
from gputrace.ingest.slices import Reach, Slice, Slicing
from gputrace.ingest.source import Option, Request, Task, flag_of
from gputrace.sources.kubernetes.erasable import erasable
from gputrace.sources.kubernetes.owner_labels import plan_owner_labels


class Kubernetes(PrometheusSource):
    name = "kubernetes"
    replay_policy = "greedy"
    title = "Your Kubernetes clusters"
    licence = "the site's own data"
    citation = "the site's Prometheus"
    is_in_demo = False
    options = (
        Option("cluster", "The cluster's name."),
        *OPTIONS,
        Option("account_label", "The pod label that names the account. The default is the namespace.", is_input=True),
        Option("user_label", "The pod label that names the user.", is_input=True),
    )
    how_to_load = "Give its server to --prometheus."
    freshness_table = "pods"
    telemetry_table = "gpu_samples"
    style = Style("#117733", (3, 1, 1, 1), ">")
    row_weights = MappingProxyType({"gpu_samples": 3})
    other_job_ids = "select job_key from intermediate.int_kubernetes__pods where $1 in (pod_name, owner)"

    erasable = staticmethod(erasable)
    fetch_day = Lazy("gputrace.sources.kubernetes.fetch:fetch_day")
    gpu_metrics = Lazy("gputrace.sources.kubernetes.fetch:gpu_metrics")
    write_sample = Lazy("gputrace.sources.kubernetes.sample:write_sample")
    sample_spans = Lazy("gputrace.sources.kubernetes.recount:sample_spans")
    recount = Lazy("gputrace.sources.kubernetes.recount:recount")

    def plan(self, request: Request, home: Home, stored: list[Partition]) -> list[Task]:
        if "days" in request.options:
            return self.pull_named_days(request, home, stored)
        if request.origin is not None:
            raise UsageError(f"kubernetes is not loaded with --from. {self.how_to_load}")
        cluster = cluster_name(request.options.get("cluster"), stored)
        if "prometheus" in request.options:
            days = self.set_up_prometheus(request, cluster, home, stored)
            return days + plan_owner_labels(request, cluster, home, stored)
        if extra := sorted(request.options.keys() - {"cluster", "account_label", "user_label"}):
            raise UsageError(f"{flag_of(extra[0])} needs --prometheus.")
        return plan_owner_labels(request, cluster, home, partitions_of_cluster(stored, cluster))

    def slices(self, partitions: list[Partition]) -> Slicing:
        """A day may end the pods of the day before it, and its pods decide the keys and span numbers of later ones."""
        slicing = super().slices(partitions)
        reach = {partition.name: Reach() for partition in partitions}  # no day depends on the choice of labels
        day_before: dict[str, tuple[Slice, ...]] = {}  # by cluster
        for partition in sorted(filter(day_of, partitions), key=lambda partition: partition.name):
            cluster, own = partition.options["cluster"], slicing.reach[partition.name].fills
            reach[partition.name] = Reach(own, day_before.get(cluster, ()), outdates_days_from=day_of(partition))
            day_before[cluster] = own
        return Slicing(slicing.kinds, reach)

    def partitions_of(self, stored: list[Partition], cluster: str, export: str | None) -> list[Partition]:
        if export is not None:
            raise UsageError("kubernetes has no exports. Remove a cluster, or one of its days with --partition.")
        return partitions_of_cluster(stored, cluster)


SOURCE = Kubernetes()
