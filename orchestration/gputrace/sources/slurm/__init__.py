"""Your own Slurm clusters: sacct's records, the nodes, and GPU readings. See docs/sources/slurm.md."""

from collections.abc import Iterator
from types import MappingProxyType

from gputrace.findings.colours import Style
from gputrace.home.catalog import Partition
from gputrace.home.layout import Home
from gputrace.home.pulls import Pull
from gputrace.ingest.lazy import Lazy
from gputrace.ingest.prometheus.source import OPTIONS, PrometheusSource
from gputrace.ingest.source import Option, Request, Task
from gputrace.sources.slurm.erasable import erasable, name_as_stored
from gputrace.sources.slurm.id_groups import slicing
from gputrace.sources.slurm.inputs import plan_request
from gputrace.sources.slurm.pulling import pull_sacct
from gputrace.sources.slurm.stored import GPU_LOGS, GPU_SAMPLES, SACCT, named_partitions


class Slurm(PrometheusSource):
    name = "slurm"
    title = "Your Slurm clusters"
    licence = "the site's own data"
    citation = "the site's Slurm accounting"
    options = (
        Option("cluster", "The cluster's name. An export with a Cluster column needs none."),
        Option("columns", "The columns of an export with no header, such as JobIDRaw,User,... or xdmod."),
        Option(
            "timezone",
            "The files' zone, such as Europe/Oslo. UTC if the cluster's last export had no other.",
        ),
        Option("inventory", "The saved output of `scontrol show nodes`. --sacct fetches it by itself.", is_path=True),
        Option("inventory_date", "The day on which --inventory was saved, if the file's name or time does not say."),
        Option("capacity", "A CSV file with the columns date and gpus. It overrides the inventory.", is_path=True),
        Option("gpu_logs", "A folder of nvidia-smi logs named <job id>-<node>.csv.", is_path=True),
        Option("slurm_config", "The saved output of `scontrol show config`, for a replay's priorities.", is_path=True),
        Option("shares", "The saved output of `sshare --all --parsable2`, likewise.", is_path=True),
        Option("partitions", "The saved output of `scontrol show partition`, likewise.", is_path=True),
        Option("qos", "The saved output of `sacctmgr show qos --parsable2`, likewise.", is_path=True),
        Option("hash_users", "Store user, account and QOS names only as salted hashes.", bool),
        Option("sacct", "Run sacct here, now and in every refresh.", bool, is_input=True),
        *OPTIONS,
        Option("host_map", "A CSV file with the columns host and node, for hosts with other names.", is_path=True),
    )
    how_to_load = "Give a file to --from, or pull with --sacct."
    telemetry_table = GPU_LOGS
    other_telemetry_tables = (GPU_SAMPLES,)
    style = Style("#CC79A7", (1, 1.2), "^")
    reads_stdin = True
    other_job_ids = "select job_key from intermediate.int_slurm__records where shown_job_id = $1"  # such as 12_3
    row_weights = MappingProxyType({SACCT: 20, GPU_LOGS: 20, GPU_SAMPLES: 3})

    slices = staticmethod(slicing)
    partitions_of = staticmethod(named_partitions)
    erasable = staticmethod(erasable)
    name_as_stored = staticmethod(name_as_stored)
    read = Lazy("gputrace.sources.slurm.read.partition:read_partition")
    fetch_day = Lazy("gputrace.sources.slurm.fetch:fetch_day")
    gpu_metrics = Lazy("gputrace.sources.slurm.fetch:gpu_metrics")
    label_filter = Lazy("gputrace.sources.slurm.fetch:label_filter")
    claims = Lazy("gputrace.sources.slurm.inbox:request_for")
    write_sample = Lazy("gputrace.sources.slurm.sample:write_sample")
    sample_spans = Lazy("gputrace.sources.slurm.recount:sample_spans")
    recount = Lazy("gputrace.sources.slurm.recount:recount")

    def plan(self, request: Request, home: Home, stored: list[Partition]) -> list[Task]:
        return plan_request(self, request, home, stored)

    def pull(self, pull: Pull, home: Home, stored: list[Partition]) -> Iterator[Task]:
        return pull_sacct(pull, home, stored) if pull.kind == SACCT else super().pull(pull, home, stored)


SOURCE = Slurm()
