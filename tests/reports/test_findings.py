import csv
import re
from pathlib import Path

import pytest

from gputrace.findings.wording import percent
from gputrace.reports.findings.answers import all_pages
from support.homes import rows

QUERIES = re.findall(r"```sql\n(.*?)```", (Path(__file__).parents[2] / "docs/queries.md").read_text(), re.DOTALL)


def figure_data(home, name):
    with (home / f"reports/figures/{name}.csv").open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def numbers(home, name, *columns):
    return [tuple(round(float(row[column]), 2) for column in columns) for row in figure_data(home, name)]


def test_a_limit_reclaims_the_part_of_each_run_beyond_it(small_home):
    found = rows(
        small_home,
        "select limit_minutes, observed_jobs, jobs_hit, resumed_jobs_hit, round(60 * reclaimed_gpu_hours, 6),"
        " round(60 * reclaimed_tail_gpu_hours, 6) from marts.idle_limits order by 1",
    )
    assert found == [(10, 3, 2, 2, 290, 220), (30, 3, 1, 1, 200, 180), (60, 3, 1, 0, 120, 120), (120, 3, 0, 0, 0, 0)]


def test_a_gpu_without_readings_is_not_called_unused(small_home):
    found = rows(small_home, "select job_id, active_gpus, uses_one_gpu from marts.multi_gpu_spans order by 1")
    assert found == [("a", 1, True), ("b", 2, False), ("c", 1, None)]
    assert numbers(small_home, "one-gpu", "jobs_pct", "gpu_hours_pct") == [(50, 25), (50, 75)]


def test_idle_hours_go_to_their_users(small_home, script):
    found = rows(small_home, "select user_id, round(60 * idle_gpu_hours, 6) from marts.idle_by_user order by 2 desc")
    assert found == [(script, 340), ("=cmd()", 30), ("carol", 0)]


def test_idle_hours_by_user_add_up_to_the_clusters(demo_home):
    total = "select source, sum(idle_gpu_hours) from marts.{} where idle_gpu_hours is not null group by source"
    by_user, by_hour = (dict(rows(demo_home, total.format(name))) for name in ("idle_by_user", "hourly_cluster_usage"))
    assert by_user.pop("pai")  # its readings belong to no hour
    assert len(by_user) > 1
    assert by_user == pytest.approx(by_hour)


def test_figures_carry_the_right_numbers(small_home):
    parts = ("active_gpu_hours", "idle_gpu_hours", "unmeasured_gpu_hours")
    assert numbers(small_home, "gpu-hours", *parts) == [(2, 6.17, 0.17)]
    assert numbers(small_home, "cost", "cost_usd") == [(18.5,)]
    assert numbers(small_home, "pauses", "gpu_hours", "mixed_pairs", "pausing_pairs") == [
        (0.5, 2, 1),
        (1.33, 2, 1),
        (4, 2, 1),
    ]
    # The job of exactly ten minutes is in the bin that ends there.
    assert numbers(small_home, "run-time", "up_to_run_s", "jobs_pct", "gpu_time_pct")[0] == (600, 33.33, 4)
    assert numbers(small_home, "users", "users", "gpu_time_pct") == [(1, 72), (2, 96), (3, 100)]
    assert "limit would take back 41% of 8.17" in (small_home / "reports/reclaim.html").read_text()
    limits = rows(small_home, "select jobs_hit, resumed_jobs_hit from marts.idle_limits order by limit_minutes")
    assert numbers(small_home, "idle-limits", "jobs_hit", "resumed_jobs_hit") == limits


def test_names_stay_text_in_a_figures_data(small_home, script):
    assert [row["name"] for row in figure_data(small_home, "idle-users")] == [script, "'=cmd()"]


def test_what_is_absent_says_why(small_home):
    assert "because alibaba is not loaded" in (small_home / "reports/index.html").read_text()
    assert "gputrace build --studies" in (small_home / "reports/prediction.html").read_text()
    assert not (small_home / "reports/supercloud.html").exists()
    assert "SYNTHETIC" not in (small_home / "reports/figures/gpu-hours-1.svg").read_text()


@pytest.mark.parametrize("name", [finding.name for page in all_pages() for finding in page.findings])
def test_the_demo_shows_each_finding_marked_as_synthetic(demo_home, name):
    figures = demo_home / "reports/figures"
    for chart in figures.glob(f"{name}-[0-9].svg"):
        assert "SYNTHETIC DATA" in chart.read_text(encoding="utf-8")
        assert b"/FontFile2" in chart.with_suffix(".pdf").read_bytes()  # an embedded TrueType font
    assert {row["data"] for row in figure_data(demo_home, name)} == {"synthetic"}


def test_a_share_is_never_rounded_to_none_or_all():
    shares = [0, 0.01, 4.44, 44.4, 99.6, 99.99, 100]
    assert [*map(percent, shares)] == ["0%", "under 0.1%", "4.4%", "44%", "99.6%", "over 99.9%", "100%"]


@pytest.mark.parametrize("sql", QUERIES, ids=range(1, len(QUERIES) + 1))
def test_each_documented_query_finds_rows(demo_home, sql):
    assert rows(demo_home, sql)
