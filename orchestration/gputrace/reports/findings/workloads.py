"""The Helios paper's characterization of jobs, for every source on common axes."""

from gputrace.findings.finding import Page
from gputrace.reports.findings import job_load, job_profiles

PAGE = Page(
    "workloads",
    "Jobs",
    "The questions of the Helios paper (Hu et al., SC 2021), asked of every loaded source. Unless a finding says "
    "otherwise it counts jobs that held a GPU; an Alibaba job is a pod of the execution summary.",
    findings=[*job_profiles.SECTION.findings, *job_load.SECTION.findings],
)
