"""The report's terms and references, and links to them from its text."""

import re

from markupsafe import Markup

from gputrace.sources import get_source

TERMS = {
    "attempt": "One run of a job. A job that is preempted or requeued has several. The tables call it a span.",
    "capacity": "The number of GPUs that a cluster has.",
    "censored": "Running at the edge of the data, so that only part of its run is known. It ran at least that long.",
    "covered": "An hour for which the log has all of a cluster's jobs. In other hours it may have a few long ones, or "
    "none.",
    "eligible": "Free to start. A job is not eligible while it is on hold, or waits for another job or for a chosen "
    "time.",
    "excerpt": "A part of a published trace. Its counts are too low, and its shares may not be typical.",
    "GPU job": "A job that held a GPU or part of one, or that is still waiting for one. Where the log does not say "
    "what a waiting job asked for, it counts if its partition runs GPU jobs.",
    "GPU-hour": "One GPU for one hour. Four GPUs for half an hour are two GPU-hours.",
    "held": "Given to a job by the scheduler, whether the job uses it or not.",
    "idle": "Held, with a reading of exactly 0.",
    "idle run": "A job's idle minutes in a row on one machine. Minutes with no reading do not break it.",
    "Kaplan-Meier": "A way to estimate a share from times of which some are only known to be longer than a value. Each "
    "such job counts until that value, and is then left out.",
    "machine-minute": "One minute of one job on one machine, however many GPUs it holds there.",
    "median": "The middle value. Half of the values are no larger.",
    "node failure": "The end of an attempt because one of its machines went down or did not boot, as the scheduler "
    "recorded it.",
    "observed": "Held, with a reading of utilisation. Held time with no reading is unmeasured.",
    "partition": "A queue with its own share of a cluster. Some traces call it a virtual cluster.",
    "pod row": "One pod in one hour of Alibaba's hourly table. A pod is a job's part on one server.",
    "reading": "One GPU's mean utilisation, usually over one minute.",
    "replay": "A simulation in which a log's jobs arrive at their real times and run as long, on the cluster's GPUs.",
    "shared idle time": "Time in which several jobs held a card, or a node whose readings name no job, and all its "
    "GPUs read 0. A busy reading there belongs to none of them, so this time is not counted as observed.",
    "standby": "Reserved for a service in case it is needed. Low-priority pods may borrow such GPUs meanwhile.",
    "synthetic": "Made up by gputrace in a publisher's format. It describes no real cluster.",
    "utilisation": "The share of the time in which a program ran on the GPU. At 0, a job may still be loading data.",
    "XID error": "A fault on a GPU that NVIDIA's driver reports, with a code that says what kind.",
}
CASE_STUDY = "https://affinode.io/case-studies/msft-philly-dataset/analysis/case-study.html"


def references() -> dict[str, str]:
    """Where the figures that are not ours come from."""
    return {
        "Helios paper": get_source("helios").citation,
        "Alibaba paper": get_source("alibaba").citation,
        "Affinode case study": f"Affinode, a case study of the Philly trace, {CASE_STUDY}. Affinode sells software "
        f"that reclaims idle GPUs.",
    }


def anchor(term: str) -> str:
    return term.lower().replace(" ", "-")


def linked(html: Markup) -> Markup:
    """Links the first use of each term in text that is already escaped. Code is left alone."""
    left = {term.lower() for term in (*TERMS, *references())}
    pattern = (
        rf"<code>.*?</code>|(?<![\w-])({'|'.join(map(re.escape, sorted(left, key=len, reverse=True)))})s?(?![\w-])"
    )

    def link(match: re.Match[str]) -> str:
        if (term := (match[1] or "").lower()) not in left:
            return match[0]
        left.remove(term)
        return f'<a class="term" href="glossary.html#{anchor(term)}">{match[0]}</a>'

    return Markup(re.sub(pattern, link, str(html), flags=re.IGNORECASE))
