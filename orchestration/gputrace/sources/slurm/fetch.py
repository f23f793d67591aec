"""Fetches one day of a Slurm cluster's GPU samples from Prometheus."""

from gputrace.ingest.prometheus.day import Day
from gputrace.ingest.prometheus.gpu_samples import DCGM, JOBSTATS, fetch_gpu_samples


def fetch_day(day: Day) -> None:
    fetch_gpu_samples(day, DCGM + JOBSTATS, _job_of)


def _job_of(labels: dict[str, str]) -> str | None:
    """The label `job` is Prometheus' own, and never Slurm's. jobstats gives a free GPU the job 0."""
    job = labels.get("hpc_job") or labels.get("jobid")
    return None if job == "0" else job
