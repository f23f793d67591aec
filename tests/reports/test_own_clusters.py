import csv
import re
from collections import defaultdict
from dataclasses import replace
from xml.etree import ElementTree

import duckdb
import pytest

from gputrace.findings.colours import cluster_style
from gputrace.reports.findings import answers, idle, reclaim, workloads
from gputrace.reports.pages import render
from gputrace.sources import get_source

ODD = "<b>'`$series`"
HEAD = "source, cluster, user_id, virtual_cluster, status, wait_s, run_s, gpus"
JOBS = [
    ("philly", "philly", "ann", "vc", "completed", 0, 60, 1),
    ("slurm", "philly", "ann", "gpu", "completed", 5, 60, 1),
    ("slurm", "philly", "bob", "gpu", "failed", 5, 7200, 2),
    ("slurm", "philly", "bob", "gpu", "failed", 5, 7200, 2),
    ("slurm", "philly", "bob", "gpu", "failed", 5, 7200, 2),
    ("slurm", ODD, "ann", "gpu", "completed", None, 60, 4),
    ("slurm", ODD, "ann", "gpu", "failed", None, 7200, 4),
]


def warehouse(jobs):
    connection = duckdb.connect()
    connection.execute("create schema marts")
    values = ", ".join(["(?, ?, ?, ?, ?, ?, ?, ?)"] * len(jobs))
    connection.execute(
        f"create table marts.jobs as select *, run_s * gpus as gpu_seconds from (values {values}) as jobs ({HEAD})",
        [value for job in jobs for value in job],
    )
    connection.execute(
        """create table marts.hourly_cluster_usage as
        select source, cluster, 0 as trace_hour, timestamp '2024-01-01' as hour_start,
            10::double as capacity_gpu_hours, sum(gpu_seconds) / 3600 as held_gpu_hours, count(*) as jobs_submitted
        from marts.jobs group by all"""
    )
    return connection


def answer(connection, figures, pages):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(answers, "all_pages", lambda: pages)
        return answers.answer_pages(connection, figures, ["philly", "slurm"], 2, synthetic=False)


@pytest.fixture(scope="module")
def figures(tmp_path_factory):
    return tmp_path_factory.mktemp("own") / "figures"


@pytest.fixture(scope="module")
def found(figures):
    (page,) = answer(warehouse(JOBS), figures, [workloads.PAGE])
    return {finding["name"]: finding for finding in page["findings"]}


def test_each_cluster_has_its_own_numbers(found, figures):
    assert (
        f"less is 50% in slurm {ODD} and 25% in slurm philly, against 100% in philly;" in found["run-time"]["reading"]
    )
    with (figures / "users.csv").open(encoding="utf-8", newline="") as file:
        users = {(row["source"], row["series"], row["all_users"]) for row in csv.DictReader(file)}
    assert users == {("philly", "philly", "1"), ("slurm", f"slurm {ODD}", "1"), ("slurm", "slurm philly", "2")}


@pytest.mark.parametrize("name", [finding.name for finding in workloads.PAGE.findings if not finding.source])
def test_each_finding_names_the_cluster_and_its_sql_runs_as_shown(found, figures, name):
    assert "slurm philly" in found[name]["reading"]
    assert "slurm philly" in {node.text for node in ElementTree.parse(figures / f"{name}-1.svg").iter()}
    assert ("slurm", "slurm philly") in {row[:2] for row in warehouse(JOBS).execute(found[name]["sql"]).fetchall()}


def test_a_cluster_keeps_its_shade_where_another_is_absent(found, figures):
    def colours(stem):
        return set(re.findall("#[0-9a-f]{6}", (figures / f"{stem}.svg").read_text(encoding="utf-8")))

    assert colours("run-time-1") - colours("wait-1") == {"#cc79a7"}
    assert "#7e4b68" in colours("wait-1")
    assert len({cluster_style(get_source("slurm").style, place) for place in range(20)}) == 20


def test_an_absent_cluster_is_named_as_text(found):
    assert found["run-time"]["absent"] is None
    assert found["wait"]["absent"] == f"slurm {ODD}, where the loaded data has no GPU jobs with a wait."
    page = {"title": "Jobs", "introduction": "", "pooling": "Added together.", "findings": [found["wait"]]}
    html = render("findings", "workloads", defaultdict(str), {"pages": []}, page=page)
    assert "Not shown: slurm &lt;b&gt;&#39;`$series`, where" in html
    assert "Added together." in html


@pytest.mark.parametrize("jobs, is_said", [(JOBS, True), (JOBS[:5], False)])
def test_pages_that_pool_several_clusters_say_so(tmp_path, jobs, is_said):
    pages = [replace(module.PAGE, findings=[]) for module in (idle, reclaim, workloads)]
    said = ["added together" in page["pooling"] for page in answer(warehouse(jobs), tmp_path / "figures", pages)]
    assert said == [is_said, is_said, False]
