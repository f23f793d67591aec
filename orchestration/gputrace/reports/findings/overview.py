"""The few findings that the Overview opens with. Each is a finding of another page, cut to one chart."""

from dataclasses import replace

from gputrace.findings.charts import Row
from gputrace.findings.finding import Finding, Page, Shown, leading
from gputrace.findings.wording import dollars, number, percent
from gputrace.reports.findings import failures, idle, job_profiles, workloads


def _idle(rows: list[Row]) -> Shown:
    return Shown(" ".join(map(_idle_sentence, leading(rows, "held_gpu_hours"))), idle.gpu_hours(rows).charts)


def _idle_sentence(row: Row) -> str:
    hours, price = row["idle_gpu_hours"], row["usd_per_gpu_hour"]
    text = (
        f"In {row['series']}, the GPUs that jobs held were idle for {percent(row['idle_pct'])} of the observed time. "
        f"That is {number(hours)} GPU-hours, or {dollars(hours * price)} at ${price:,g} an hour."
    )
    if row["observed_gpu_hours"] < 0.9 * row["held_gpu_hours"]:
        text += (
            f" Only {percent(100 * row['observed_gpu_hours'] / row['held_gpu_hours'])} of the held time was observed."
        )
    return text


def _waits(rows: list[Row]) -> Shown:
    shown = job_profiles.wait(rows)
    return Shown(shown.reading, shown.charts[:1])


def _failures(rows: list[Row]) -> Shown:
    shown = failures.lost_time(rows)
    return Shown(shown.reading, shown.charts)


def _of(page: Page, name: str) -> Finding:
    return next(finding for finding in page.findings if finding.name == name)


_HELD = _of(idle.PAGE, "gpu-hours")
_PRICED = f"select *, $price as usd_per_gpu_hour from ({_HELD.sql}) order by series"
# By the name of the page that has the whole finding.
HEADLINES = {
    idle.PAGE.name: replace(_HELD, title="Idle GPUs and their cost", sql=_PRICED, read=_idle),
    workloads.PAGE.name: replace(_of(workloads.PAGE, "wait"), title="Waits", read=_waits),
    failures.PAGE.name: replace(_of(failures.PAGE, "lost-time"), title="Failures", read=_failures),
}
