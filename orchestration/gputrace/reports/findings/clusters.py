"""A page for each of the user's own clusters."""

from gputrace.findings.finding import Page
from gputrace.ingest.clusters import cluster_slug
from gputrace.project import fingerprint
from gputrace.reports.findings import idle, job_load, job_outcomes, job_profiles, people, reclaim, summary

COMPARED = ("summary", "wait", "run-time", "size", "outcomes", "gpu-hours", "utilisation", "capacity", "daily")
_MODULES = (summary.SECTION, job_profiles.SECTION, job_outcomes.SECTION, job_load.SECTION, idle.PAGE, reclaim.PAGE)
_BY_NAME = {finding.name: finding for module in _MODULES for finding in module.findings}
ALONE = [*people.PAGE.findings, _BY_NAME["idle-users"]]  # these name people, so a public trace is no yardstick


def page_name(kind: str, source: str, cluster: str) -> str:
    return f"{kind}-{cluster_slug(cluster)}-{fingerprint(source, cluster)[:6]}"


def page_of(source: str, cluster: str, period: str) -> Page:
    return Page(
        page_name("cluster", source, cluster),
        cluster,
        f"{period} The cluster stands first in each table, and its line is the boldest in each chart. "
        "Any public traces that are loaded stand beside it. A command such as `gputrace build helios` loads one.",
        findings=[*(_BY_NAME[name] for name in COMPARED), *ALONE],
    )
