"""Finds the jobs that held GPUs and did not use them."""

from dataclasses import dataclass
from datetime import datetime

from gputrace.findings.wording import percent
from gputrace.reports import usage
from gputrace.reports.cluster import OWN, Cluster
from gputrace.reports.document import NOT_MEASURED
from gputrace.reports.period import Period

# Shared idle time is measured too: its readings are all 0. A shard counts as no GPU, yet it held what was measured.
JOBS = f"""
    select job_key,
        coalesce(fsum(observed_gpu_hours), 0) + coalesce(fsum(shared_idle_gpu_hours), 0) as measured,
        coalesce(fsum(idle_gpu_hours), 0) + coalesce(fsum(shared_idle_gpu_hours), 0) as idle,
        greatest(fsum(gpu_hours), fsum(card_hours), measured) as held,
        fsum(util_gpu_hours) / nullif(measured, 0) as gpu_util_pct
    from {usage.TABLE} group by job_key
"""
# The rounding keeps the sum of 60 minutes from falling short of an hour.
IDLE_JOBS = f"""
    with listed as (
        from ({JOBS})
        where (idle > 0 and round(idle, 9) >= $idle_hours and round(100 * idle / measured, 9) >= $idle_pct)
            or (gpu_util_pct < $util_pct and round(measured, 9) >= $idle_hours)
    ),
    jobs as (
        select *, count(*) over (partition by job_id) > 1 as shares_its_id from marts.jobs
        where {OWN} and job_id in (select job_id from {usage.TABLE} semi join listed using (job_key))
    )
    select job_key, job_id, shares_its_id, user_id, account, started_at, held as gpu_hours,
        measured as measured_gpu_hours, idle as idle_gpu_hours, gpu_util_pct
    from listed join jobs using (job_key) order by idle desc, job_id, job_key
"""
MEASURED = f"select coalesce(fsum(held), 0) as held, coalesce(fsum(measured), 0) as measured from ({JOBS})"


@dataclass(frozen=True)
class Limits:
    idle_hours: float
    idle_pct: float
    util_pct: float | None

    def __str__(self) -> str:
        hours = f"{self.idle_hours:g} GPU-hour{'' if self.idle_hours == 1 else 's'}"
        text = f"A job is listed if it was idle for at least {hours} and {self.idle_pct:g}% of its measured time"
        if self.util_pct is None:
            return f"{text}."
        return f"{text}, or if its mean utilisation was below {self.util_pct:g}% over at least {hours}."


@dataclass(frozen=True)
class IdleJob:
    """Its hours are those within the period, and its idle time includes the shared."""

    job_key: int
    job_id: str
    shares_its_id: bool
    user_id: str | None
    account: str | None
    started_at: datetime
    gpu_hours: float
    measured_gpu_hours: float
    idle_gpu_hours: float
    gpu_util_pct: float | None

    @property
    def idle_share(self) -> str:
        return percent(100 * self.idle_gpu_hours / self.measured_gpu_hours)

    @property
    def utilisation(self) -> str:
        return NOT_MEASURED if self.gpu_util_pct is None else percent(self.gpu_util_pct)


@dataclass(frozen=True)
class Waste:
    cluster: str
    period: Period
    limits: Limits
    jobs: list[IdleJob]
    held_gpu_hours: float
    measured_gpu_hours: float


def find_waste(cluster: Cluster, period: Period, limits: Limits) -> Waste:
    usage.measure_usage(cluster, period)
    jobs = [IdleJob(**row) for row in cluster.ask(IDLE_JOBS, **vars(limits))]
    return Waste(cluster.name, period, limits, jobs, *cluster.ask(MEASURED)[0].values())
