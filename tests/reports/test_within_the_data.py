"""Each sentence here would be false if the report took missing data for a finding."""

import csv
import shutil

import pytest

from gputrace.build.load import Settings
from gputrace.build.steps import Build
from gputrace.findings.finding import level_with, tied, winners
from gputrace.findings.wording import Over, duration
from gputrace.home.layout import Home
from gputrace.reports.findings import job_load, policies
from gputrace.sources import get_source
from support import traces
from support.homes import cli, finish, ingest, report, rows
from support.pages import line, page, reading
from support.sacct import COLUMNS, record, waiting, write_export

EIGHT, LONG_AGO = {"AllocTRES": "gres/gpu=8"}, "2025-12-23T13:00:00"
EXPORTS = {
    # Two hours in January and two in March, and a job from before each.
    "gap": [
        [
            record(1, submit="2026-01-01T00:00:00", start="2026-01-01T00:00:00", end="10:30"),
            record(2, submit="11:00", start="11:00", end="11:30"),
        ],
        [
            record(3, day="2026-03-05", submit="2026-02-20T00:00:00", start="2026-02-20T00:00:00", end="10:30"),
            record(4, day="2026-03-05", submit="11:00", start="11:00", end="11:30"),
        ],
    ],
    # In order of arrival, the small job waits behind the second large one.
    "busy": [
        [
            record(1, submit="10:00", start="10:00", end="10:30", **EIGHT),
            record(2, submit="10:01", start="10:31", end="14:31", **EIGHT),
            record(3, submit="10:02", start="10:30", end="10:31"),
        ]
    ],
    # Most jobs still run or wait, and two users hold the same.
    "stuck": [
        [
            record(1, end="10:05", User="cy"),
            record(2, "RUNNING", end="Unknown", ElapsedRaw=3600, User="ada"),
            record(3, "RUNNING", end="Unknown", ElapsedRaw=3600, User="bob"),
            *(waiting(number, submit=LONG_AGO, User="dee") for number in range(4, 8)),
        ]
    ],
}


@pytest.fixture(scope="module")
def home(built_once):
    def make(folder):
        with Build.open(Home(folder / "home"), Settings()) as opened:
            for cluster, exports in EXPORTS.items():
                capacity = folder / f"{cluster}.csv"
                capacity.write_text(f"date,gpus\n2026-01-01,{160 if cluster == 'gap' else 8}\n")
                for number, jobs in enumerate(exports):
                    export = write_export(folder / f"{cluster}-{number}.txt", *jobs, columns=COLUMNS)
                    ingest(opened, "slurm", export, cluster=cluster, capacity=capacity)
            ingest(opened, "helios", traces.helios_folder(folder / "helios"))
            opened.request_studies()
            finish(opened)
        assert "warning" not in report(folder / "home").err

    return built_once("within-the-data", make) / "home"


def test_nodes_sleep_only_in_the_hours_that_the_log_covers(home):
    [(hours,)] = rows(home, "select covered_hours from marts.trace_summary where cluster = 'gap'")
    stored = "select distinct steps, covered_hours, saved_kwh from marts.sleep_summary where cluster = 'gap'"
    [(steps, covered, saved_kwh)] = rows(home, stored)
    # The 14 hours to midnight in January and the 12 from midnight in March. Of 20 nodes, 1 is busy and 5 are spare.
    # One more sleeps for the last 90 minutes, after the long job has ended.
    assert (hours, covered, steps, saved_kwh) == (26, 26, 26 * 6, pytest.approx((14 * 26 + 1.5) * 0.8))
    assert "saves 292 kWh in the 26 hours that the log covers" in reading(home, "prediction", "node-sleep")
    assert "helios" not in page(home, "prediction").select_one("#node-sleep table").text  # an excerpt


def test_a_forecast_takes_the_covered_hours_unless_it_is_given_a_window(home):
    def steps(*flags):
        command = "forecast", "--source", "slurm", "--cluster", "gap", "--predictor", "persistence", "--format", "csv"
        return int(next(csv.DictReader(cli(*command, *flags, "--home", home).out.splitlines()))["steps"])

    assert steps() == 26 * 6
    assert steps("--since", "2026-02-01", "--until", "2026-02-03") == 48 * 6


def test_jobs_from_uncovered_hours_are_counted_and_not_scored(home):
    replays = (
        "select distinct jobs, warm_jobs, uncovered_jobs, covered_hours from marts.replay_summary where cluster = 'gap'"
    )
    assert rows(home, replays) == [(2, 1, 1, 26)]
    assert rows(home, "select distinct jobs from marts.prediction_scores where cluster = 'gap'") == [(2,)]


def test_pages_and_findings_give_the_period_and_the_calendar_only_its_days(home):
    period = "covers 26 hours, from 2026-01-05 10:00 to 2026-03-05 12:00. It lacks 1,392 hours in between."
    own = page(home, "cluster-gap-*")
    assert (
        period in own.select_one(".lead").text and "2 GPU jobs submitted in other hours" in own.select_one(".lead").text
    )
    findings = [section for section in own.select("section") if section.select(".reading")]
    assert len(findings) > 5 and all(f"slurm gap {period}" in section.text for section in findings)
    [calendar] = [part for part in page(home, "quality").select("#calendar .pair > div") if " gap " in part.text]
    assert [day["title"][:10] for day in calendar.select("i.jobs, i.quiet")] == ["2026-01-05", "2026-03-05"]
    assert len(calendar.select("i.part")) == 2 and len(calendar.select("i.uncovered")) == 4 + 13


def test_a_median_beyond_the_data_is_a_bound_and_has_one_value_everywhere(home):
    columns = "gpu_jobs, median_run_s, median_run_over_s, median_wait_s, median_wait_over_s"
    stored = rows(
        home, f"select cluster, {columns} from marts.trace_summary where gpu_jobs > 0 order by source, cluster"
    )
    with (home / "reports/figures/summary.csv").open(encoding="utf-8") as file:
        shown = [
            (row["cluster"], *(float(row[c]) if row[c] else None for c in columns.split(", ")))
            for row in csv.DictReader(file)
        ]
    assert shown == stored and stored[-1] == ("stuck", 3, None, 3600, None, (12 * 24 + 22) * 3600)
    assert "The median run is over 60 min" in reading(home, "cluster-stuck-*", "summary")
    assert "over 12.9 days" in line(home, "workloads", "summary", "slurm stuck")


def test_jobs_that_still_wait_are_said_to(home):
    waits = reading(home, "cluster-stuck-*", "people-waits")
    assert "over 12.9 days. Of the 4 GPU jobs, 4 were still waiting when the log ended." in waits
    assert "Another 6 GPU jobs had not ended, of which 4 had not started." in reading(
        home, "cluster-stuck-*", "outcomes"
    )


@pytest.mark.parametrize(
    ("seconds", "text"), [(2_677_541, "over 30.9 days"), (89.9, "over 89 s"), (7199, "over 1.9 h")]
)
def test_a_lower_bound_is_never_rounded_up(seconds, text):
    assert duration(Over(seconds)) == text


def test_a_time_that_rounds_to_ten_is_printed_as_ten_is():
    assert [duration(seconds) for seconds in (594, 599, 600)] == ["9.9 min", "10 min", "10 min"]


def test_a_tie_has_no_winner(home):
    assert "the users ada and bob held 1 GPU-hours each" in reading(home, "cluster-stuck-*", "people")
    level = [{"name": name, "hours": 5, "tied_names": 12} for name in "abcde"]
    assert winners(tied([*level, {"name": "f", "hours": 4}], "hours"), "user") == "the users a, b, c and 9 more"
    assert level_with(level[:2], "hours") == " One other ties with it." and not level_with(level[:1], "hours")
    flat = {"source": "slurm", "series": "slurm a", "days": 3, "has_dates": True, "submitted_pct_of_mean": None}
    day = [flat | {"hour_of_day": hour, "held_pct_of_mean": 100} for hour in range(24)]
    assert "as many GPUs in every hour" in job_load.daily(day).reading
    months = [
        flat | {"month": f"2026-0{n}", "month_number": n, "mean_gpus_held": 4, "jobs_submitted_per_day": 1}
        for n in (1, 2)
    ]
    assert "Of its 2 months, 2 are as busy" in job_load.monthly(months).reading


def test_the_prediction_headline_names_a_cluster_a_policy_and_its_gain(home):
    text, section = reading(home, "prediction", "policies"), page(home, "prediction").select_one("#policies")
    assert "In a replay of slurm busy, starting the smallest jobs first" in text
    assert "cuts the mean wait from 1.6 h, in order of arrival, to 19 min." in text
    assert (
        "slurm gap" in text.partition("No job has to wait")[2] and "slurm gap" not in section.select_one("table").text
    )
    assert "Jobs are left out if" in section.text and "SMAPE: the mean gap" in page(home, "prediction").text


def test_a_policy_that_gains_nothing_is_not_said_to():
    row = {"source": "slurm", "series": "slurm a", "name": "slurm a", "jobs": 9, "queued_jobs": 1, "recorded_s": 600}
    row |= dict.fromkeys(("fifo_s", "sjf_s", "srtf_s"), 600) | {"smallest_s": 599, "qssf_s": 900}
    assert "does not shorten it" in policies.policies([row]).reading


def test_the_users_own_clusters_are_drawn_first(home):
    drawn = reading(home, "prediction", "predicted-run-time")
    assert drawn.count("In slurm") == 2 and "helios" not in drawn


def test_one_cluster_keeps_its_predictions(home, tmp_path):
    home = shutil.copytree(home, tmp_path / "home")
    report(home, "--cluster", "busy")
    assert "slurm busy" in reading(home, "prediction", "policies") and "gap" not in reading(
        home, "prediction", "node-sleep"
    )


def test_the_overview_opens_with_the_users_own_waits_and_failures(home):
    index = page(home, "index")
    first = index.select("main section")[:2]
    assert [section.h2.text for section in first] == ["Waits", "Failures"]
    assert all(section.img and "slurm" in section.text and "helios" not in section.text for section in first)
    assert [menu.text for menu in index.select("header summary")] == ["Clusters", "Findings", "Data"]


def test_a_clusters_card_says_nothing_of_other_sources(demo_home):
    cards = page(demo_home, "index").select(".cards")[0]
    assert "In slurm" in cards.text and "Alibaba" not in cards.text
    assert page(demo_home, "index").select_one("main section h2").text == "Idle GPUs and their cost"


def test_the_dictionary_names_only_sources_that_give_rows(home, demo_home):
    dictionary = page(home, "dictionary")
    assert "Your own" not in dictionary.select_one("#detail > p").text
    assert not dictionary.find(id="detail.gpu_minutes").select(".source")
    for built, table in (
        (home, "marts.daily_quotas"),
        (demo_home, "detail.gpu_minutes"),
        (demo_home, "detail.span_hours"),
    ):
        named = {source.text for source in page(built, "dictionary").find(id=table).select(".source")}
        assert named and named == {source for (source,) in rows(built, f"select distinct source from {table}")}


def test_a_chart_of_ones_own_cluster_is_not_marked_as_an_excerpt(home):
    charts = [path.read_text(encoding="utf-8") for path in (home / "reports/figures").glob("node-failures-[0-9].svg")]
    assert {("helios" in chart, "slurm" in chart, "PARTIAL" in chart) for chart in charts} == {
        (True, False, True),
        (False, True, False),
    }


def test_a_page_has_the_caveats_of_its_own_sources_only(demo_home):
    caveat = get_source("alibaba").caveat
    assert caveat in page(demo_home, "workloads").text and caveat not in page(demo_home, "capacity-campus-*").text


def test_a_partition_is_not_called_a_workload(demo_home):
    assert "In slurm campus, the partition " in reading(demo_home, "reclaim", "idle-workloads")
