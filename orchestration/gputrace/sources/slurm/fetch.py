"""Fetches one day of a Slurm cluster's GPU samples from Prometheus."""

from collections.abc import Callable

from gputrace.home.catalog import Partition
from gputrace.home.layout import Home
from gputrace.home.pulls import Pull
from gputrace.ingest.prometheus.day import Day
from gputrace.ingest.prometheus.gpu_samples import fetch_gpu_samples
from gputrace.ingest.prometheus.labels import Labels
from gputrace.ingest.prometheus.metrics import AMD, DCGM, JOBSTATS, Metric
from gputrace.sources.slurm.facts import facts_of
from gputrace.sources.slurm.salt import ensure_salt, hashed, load_salt

# The label `job` is Prometheus' own, and never Slurm's.
JOB_LABELS = ("hpc_job", "jobid", "job_id")
# With --hash-users, only these keep their values. Any other label may name a person or an account.
IMPERSONAL_LABELS = {
    *JOB_LABELS,
    *("job", "instance", "hostname", "Hostname", "node", "device", "pci_bus_id", "DCGM_FI_DRIVER_VERSION"),
    *("gpu", "gpu_id", "minor_number", "ordinal", "UUID", "uuid", "gpu_uuid", "serial_number"),
    *("modelName", "card_model", "card_series", "GPU_I_ID", "GPU_I_PROFILE"),
}


def gpu_metrics() -> tuple[Metric, ...]:
    return DCGM + AMD + JOBSTATS


def fetch_day(day: Day) -> None:
    fetch_gpu_samples(day, gpu_metrics(), lambda label_sets: list(map(_job_of, label_sets)))


def label_filter(pull: Pull, home: Home, stored: list[Partition]) -> Callable[[Labels], Labels]:
    own = [partition.options for partition in stored if partition.options["cluster"] == pull.cluster]
    if not any(options.get("hash_users") for options in (pull.options, *own)):
        return dict
    ensure_salt(home, {facts.salt for facts in map(facts_of, stored) if facts.salt})
    salt = load_salt(home)
    return lambda labels: {k: v if k in IMPERSONAL_LABELS else hashed(v, salt) for k, v in labels.items()}


def _job_of(labels: Labels) -> str | None:
    """jobstats gives a free GPU the job 0."""
    job = next(filter(None, map(labels.get, JOB_LABELS)), None)
    return None if job == "0" else job
