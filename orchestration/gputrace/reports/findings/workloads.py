"""The Helios paper's characterization of jobs, for every source on common axes."""

from gputrace.findings.finding import Page
from gputrace.reports.findings import job_load, job_outcomes, job_profiles, summary

PAGE = Page(
    "workloads",
    "Jobs",
    "The questions of the Helios paper, asked of everything that is loaded. This page counts GPU jobs only, unless a "
    "section says otherwise.",
    findings=[f for module in (summary, job_profiles, job_outcomes, job_load) for f in module.SECTION.findings],
)
