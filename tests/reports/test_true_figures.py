"""The report's numbers on running, waiting, retried and partial data, and for each of the user's clusters."""

import csv
import shutil
from xml.etree import ElementTree

import pytest

from gputrace.build.load import Settings
from gputrace.build.steps import Build
from gputrace.findings.colours import cluster_style
from gputrace.home.layout import Home
from gputrace.sources import get_source
from support import traces
from support.homes import cli, finish, ingest, report, rows
from support.pages import line, page, reading
from support.sacct import COLUMNS, record, waiting, write_export, write_log

ODD = "<b>'`$jobs`"
TWO, LAST = "gres/gpu:a100=2,gres/gpu=2", "2026-01-09"
ASKING = {"ReqTRES": "gres/gpu=1", "Eligible": "2026-01-05T10:00:00", "User": "bob"}
JOBS = [
    record(1, end="10:05"),
    record(2, "FAILED", submit="06:00", Eligible="2026-01-05T10:00:00"),  # it was held, and then started at once
    record(3, "REQUEUED", end="13:00"),
    record(3, "COMPLETED", "13:00", "13:00", "14:00"),
    record(4, "RUNNING", day=LAST, end="Unknown", ElapsedRaw=120, AllocTRES=TWO),
    *(waiting(number, **ASKING) for number in (5, 6, 7)),
    waiting(8, **ASKING | {"ReqTRES": "cpu=1"}),
    waiting(9, **ASKING | {"Eligible": "Unknown"}),
]


@pytest.fixture(scope="module")
def home(built_once):
    def make(folder):
        logs = write_log(
            folder / "logs/3-gpu01.csv", ("10:00:00", 0, 0), ("13:00:00", 0, 0), ("13:01:00", 0, 60)
        ).parent
        other_logs = write_log(folder / "other/1-gpu01.csv", ("10:00:00", 0, 80)).parent
        (folder / "capacity.csv").write_text("date,gpus\n2026-01-01,2\n")
        ours = write_export(folder / "ours.txt", *JOBS, columns=f"{COLUMNS}|ReqTRES|Eligible")
        with Build.open(Home(folder / "home"), Settings()) as opened:
            ingest(opened, "slurm", ours, cluster="ours", gpu_logs=logs, capacity=folder / "capacity.csv")
            ingest(opened, "slurm", write_export(folder / "odd.txt", record(1)), cluster=ODD, gpu_logs=other_logs)
            ingest(opened, "helios", traces.helios_folder(folder / "helios"))
            finish(opened)
        assert "warning" not in report(folder / "home", "--price", 60).err

    return built_once("true-figures", make) / "home"


def test_a_waiting_job_is_censored_if_it_is_eligible_and_asks_for_a_gpu(home):
    assert line(home, "workloads", "wait") == ["7", "3", "57%"]
    assert "57% of 7 GPU jobs started within a minute. Of the 7, 3 were still waiting." in reading(
        home, "workloads", "wait"
    )
    assert line(home, "people", "people-waits") == ["bob", "3", "3", "over 4 days", "over 4 days"]


def test_a_running_job_has_no_outcome_and_no_run_time_yet(home):
    assert line(home, "workloads", "outcomes-by-size") == ["3", "67%", "0", "no data"]
    assert "1 was still running at an edge of the log." in reading(home, "workloads", "run-time")
    # It is known to have lasted two minutes, so only the other three say how many end within ten.
    assert line(home, "workloads", "run-time")[:3] == ["4", "1", "33%"]


def test_an_earlier_attempt_is_a_cost_and_not_completed_time(home):
    assert line(home, "workloads", "outcomes") == ["3", "1", "3", "67%", "21%"]  # 65 of 305 minutes
    assert line(home, "workloads", "retries") == ["4", "1", "3", "58%", "$180"]


def test_only_time_that_the_export_covers_is_measured(home):
    assert line(home, "workloads", "daily") is None  # no GPU is held on the three whole days
    assert line(home, "workloads", "monthly") == ["1", "2026-01", "3", "0"]
    assert line(home, "workloads", "capacity")[:2] == ["97", "2"]


def test_held_and_idle_time_have_one_value_and_clusters_are_not_pooled(home):
    [(held, idle)] = rows(
        home, "select sum(gpu_hours), sum(idle_gpu_hours) from marts.monthly_usage where cluster = 'ours'"
    )
    assert line(home, "idle", "gpu-hours")[:4] == [f"{held:.3g}", "0.05", f"{idle:.3g}", "67%"]
    assert line(home, "workloads", "summary")[2] == f"{held:.3g}"
    assert line(home, "idle", "cost")[-1] == "$2.00"  # the earlier attempt's minute counts too
    assert line(home, "idle", "gpu-hours", f"slurm {ODD}")[3] == "0%"
    assert line(home, "idle", "utilisation") == ["3", "67%", "67%", "67%", "100%"]


def test_an_excerpt_says_partial_everywhere_and_gives_no_load(home):
    for path in (home / "reports").glob("*.html"):
        assert "Partial data: helios." in page(home, path.stem).select_one(".banner").text
    assert line(home, "workloads", "wait", "helios (partial)")
    assert "helios" not in page(home, "workloads").select_one("#capacity table").text
    assert "PARTIAL DATA: helios" in (home / "reports/figures/wait-1.svg").read_text(encoding="utf-8")
    with (home / "reports/figures/wait.csv").open(encoding="utf-8") as file:
        assert {(row["source"], row["data"]) for row in csv.DictReader(file)} == {
            ("helios", "partial"),
            ("slurm", "whole"),
        }


def test_each_cluster_has_a_page_on_which_it_comes_first_and_is_boldest(home):
    own = page(home, "cluster-ours-*")
    assert [row.td.text for row in own.select("#wait tr")[1:]] == ["slurm ours", "helios (partial)"]
    assert {row.select("td")[1].text for row in own.select("#people tr")[1:]} == {"slurm ours"}
    chart = ElementTree.parse(home / "reports" / own.select_one("#wait img")["src"])
    bold = [style for node in chart.iter() if "stroke-width: 2.8" in (style := node.get("style", ""))]
    assert bold and all(cluster_style(get_source("slurm").style, 1).colour in style for style in bold)
    assert page(home, "cluster-b-*").h1.text == ODD and not page(home, "index").select("b")


def test_the_sql_runs_as_it_is_shown(home):
    queries = [block.text for name in ("cluster-b-*", "idle", "reclaim") for block in page(home, name).select("pre")]
    assert len(queries) > 15 and all(rows(home, sql) for sql in queries)


@pytest.mark.usefixtures("quick_report")
def test_flags_narrow_the_findings_and_every_page_says_so(home, tmp_path):
    copy = shutil.copytree(home, tmp_path / "home")
    cli("report", "--cluster", "OURS", "--until", "2026-01-06", "--home", copy)
    assert [row.td.text for row in page(copy, "workloads").select("#summary tr")[1:]] == ["slurm ours"]
    assert line(copy, "workloads", "summary")[:3] == ["3", "2", "5.08"]
    assert "narrowed to cluster OURS, before 2026-01-06 00:00" in page(copy, "idle").text
    assert "needs a report with no period" in page(copy, "prediction").text
    cli("report", "--source", "helios", "--home", copy)
    assert not list((copy / "reports").glob("cluster-*")) and not line(copy, "workloads", "wait")
    assert page(copy, "idle").text.count("--prometheus") == 2  # for readings, and for readings by the minute
    for flags, message in ((["--source", "philly"], "It holds helios and slurm"), (["--cluster", "x"], "Its clusters")):
        assert message in cli("report", *flags, "--home", copy, expect=2).err
