"""The failure marts and their page, on two Slurm clusters whose figures are worked out by hand."""

import csv
import html
import re
import shutil
from datetime import datetime, timedelta
from itertools import count

import pytest
from scipy.stats import chi2, poisson

from support.homes import build, cli, marts, report, rows
from support.prometheus import TEN, dcgm, real_prometheus, write_reply
from support.sacct import load_all, record, write_export

FIRST, DAY_S = datetime(2026, 1, 5, 10), 86400
GAUGE, NEW_GAUGE, COUNTER = "DCGM_FI_DEV_XID_ERRORS", "DCGM_FI_DEV_XID_ERROR", "DCGM_EXP_XID_ERRORS_TOTAL"
USERS = [f"user{number}" for number in range(12)]
IDS = count(1)


def span(state, machines, start_h, hours, gpus=1, user="ada"):
    start, end = ((FIRST + timedelta(hours=h)).isoformat() for h in (start_h, start_h + hours))
    fields = {"NodeList": machines, "User": user, "AllocTRES": f"cpu=1,gres/gpu={gpus}" if gpus else "cpu=1"}
    return record(next(IDS), state, start, start, end, ElapsedRaw=round(hours * 3600), **fields)


SMALL = [
    # One crash ends three jobs, which ran for four hours between them.
    span("NODE_FAIL", "a", 0, 4),
    span("NODE_FAIL", "a", 1, 3, user="bo"),
    span("NODE_FAIL", "a", 2, 2, gpus=2),
    span("NODE_FAIL", "a,b", 10, 5, gpus=8),
    span("FAILED", "b", 0, 2),
    span("PREEMPTED", "b", 2, 1, gpus=2),
    span("TIMEOUT", "b", 3, 6),
    span("COMPLETED", "c,d", 0, 3, gpus=9),
    span("NODE_FAIL", "c", 20, 1, gpus=0),
    span("FAILED", "d", 20, -1),  # it ends before it starts
]
# Every user has a job on each of 20 machines. m0 fails them all, one script crashes on m1, and m2 goes down six times.
LARGE = [
    *(span("COMPLETED", f"m{m}", u, 1, user=user) for m in range(1, 20) for u, user in enumerate(USERS)),
    *(span("FAILED", "m0", n, 1, user=user) for n, user in enumerate(USERS * 2)),
    *(span("FAILED", "m1", 20 + n, 0.25, user="user0") for n in range(40)),
    *(span("NODE_FAIL", "m2", 20 + n, 0.5, user=USERS[n]) for n in range(6)),
    *(span("NODE_FAIL", "m3", 20, 0.5, user=user) for user in USERS[:8]),  # a single crash
]
TOMORROW = {"start": TEN + DAY_S}
SERIES = [
    *(dcgm(host, 0, [50] * 8) for host in ("A.example.org", "b", "c")),
    # 31, 79 and 31 again. The code is also a label, and the job's label changes while the code stays.
    dcgm("A.example.org", 0, [0, 0], GAUGE, err_code=0),
    dcgm("A.example.org", 0, [None, None, 31, None, None, 31], GAUGE, err_code=31),
    dcgm("A.example.org", 0, [None, None, None, 79, 79], GAUGE, err_code=79),
    dcgm("A.example.org", 0, [None] * 6 + [31, 31], GAUGE, err_code=31, hpc_job=1),
    dcgm("A.example.org", 0, [31, 2147483634, "NaN", 31, 48], NEW_GAUGE, **TOMORROW),
    # Three errors, a restart, and two more. The gauge shows the first of them, on each MIG slice.
    dcgm("b", 0, [1, 1, 3, 3, 1], COUNTER, xid=13),
    dcgm("b", 0, [1, 2], COUNTER, xid=13, **TOMORROW),
    *(dcgm("b", 0, [13] * 5, GAUGE, GPU_I_ID=instance) for instance in (1, 2)),
    dcgm("c", 0, [0] * 8, GAUGE),
    dcgm("stranger", 0, [0, 79], GAUGE),
]


def build_sites(folder):
    reply = write_reply(folder / "reply.json", *SERIES)
    small = write_export(folder / "small.txt", *SMALL), {"cluster": "small", "prometheus": str(reply)}
    load_all(folder / "home", small, (write_export(folder / "large.txt", *LARGE), {"cluster": "large"}))


@pytest.fixture(scope="module")
def sites(built_once):
    return built_once("failures", build_sites) / "home"


@pytest.fixture
def copied(sites, tmp_path):
    return shutil.copytree(sites, tmp_path / "home")


def of_machines(home, columns, cluster="small"):
    sql = f"select machine_id, {columns} from marts.machine_failures where cluster = ?"
    return {name: tuple(values) for name, *values in rows(home, sql, cluster)}


def of_sizes(home, columns):
    sql = f"select gpu_bucket, {columns} from marts.failure_rates where cluster = 'small'"
    return {name: tuple(values) for name, *values in rows(home, sql)}


def test_usable_gpu_spans_are_counted_by_size(sites):
    assert of_sizes(sites, "spans, run_hours, gpu_hours, node_failures, failures, preemptions, lost_gpu_hours") == {
        "up to 1": (4, 15, 15, 2, 1, 0, 9),
        "2-8": (3, 8, 46, 2, 0, 1, 46),
        "9-32": (1, 3, 27, 0, 0, 0, 0),
    }


def test_a_size_with_no_node_failure_has_only_a_lower_bound(sites):
    found = of_sizes(sites, "hours_to_node_failure, hours_to_node_failure_low, hours_to_node_failure_high")
    assert found["up to 1"] == pytest.approx((7.5, 30 / chi2.ppf(0.95, 6), 30 / chi2.ppf(0.05, 4)))
    assert found["9-32"] == (None, pytest.approx(3 / 2.995732), None)


def test_what_a_log_cannot_tell_is_null(demo_home):
    told = "count(failures) > 0, count(lost_gpu_hours) > 0, count(node_failures) > 0, count(preemptions) > 0"
    sql = f"select source, {told}, count(hours_to_node_failure_low) > 0 from marts.failure_rates group by source"
    found = {source: tuple(known) for source, *known in rows(demo_home, sql)}
    assert found["slurm"] == (True,) * 5
    assert found["philly"] == found["kubernetes"] == (True, True, False, False, False)
    assert found["alibaba"] == found["dlrm"] == (False,) * 5
    sql = "select source, count(node_failure_chance) > 0 from marts.machine_failures group by source"
    machines = dict(rows(demo_home, sql))
    assert machines["slurm"] and not machines["philly"] and "helios" not in machines


def test_one_crash_is_one_incident_and_a_wide_span_counts_on_each_machine(sites):
    columns = "spans, node_failures, sole_node_failures, node_failure_users, incidents, exposed_hours"
    assert of_machines(sites, columns) == {
        "a": (4, 4, 3, 2, 2, 4 + 2 * 5),
        "b": (4, 1, 0, 1, 1, 9 + 2 * 5),
        "c": (1, 0, 0, 0, 0, 2 * 3),
        "d": (1, 0, 0, 0, 0, 2 * 3),
    }
    chances = of_machines(sites, "node_failure_chance, failure_chance")
    assert chances["a"] == pytest.approx((poisson.sf(1, 3 * 14 / 45), 1))
    assert chances["b"] == pytest.approx((poisson.sf(0, 3 * 19 / 45), poisson.sf(0, 4 / 10)))


def test_a_user_counts_once_however_often_a_script_crashes(sites):
    found = of_machines(sites, "failures, failure_users, failure_chance, failure_chance_by_user", "large")
    # Each user has 21 spans and fails 2, apart from the script and the node failures.
    usual = 42 / 63 + 5 * 2 / 23 + 2 * 2 / 22 + 4 * 2 / 21
    assert found["m0"] == pytest.approx((24, 12, poisson.sf(23, 24 * 64 / 306), poisson.sf(11, usual)), abs=0, rel=1e-6)
    assert found["m1"] == pytest.approx((40, 1, poisson.sf(39, 52 * 64 / 306), 1), abs=0, rel=1e-6)


def test_xid_errors_are_changes_of_the_gauge_or_rises_of_the_counter(sites):
    found = of_machines(sites, "xid_errors, xid_codes")
    assert found == {"a": (4, [31, 48, 79]), "b": (5, [13]), "c": (0, []), "d": (None, None)}
    assert set(of_machines(sites, "xid_errors", "large").values()) == {(None,)}
    warned = "select status from audit.check_results where check_name = 'hosts_with_xid_errors_match_a_machine'"
    assert rows(sites, warned) == [("warn",)]


def test_the_page_names_the_bad_machines_and_not_the_unlucky_ones(copied, quick_report):
    assert "warning" not in report(copied).err
    text = html.unescape(re.sub(r"<[^>]+>", "", (copied / "reports/failures.html").read_text()))
    assert "In slurm large, 1 of 20 machines has more node failures than chance explains: m2." in text
    assert "In slurm small, none of 4 machines has more node failures" in text
    assert "2 of 20 machines have more failed attempts" in text and "that still holds for m0." in text
    assert "m0slurm largeyes, across users" in text and "m1slurm largeone user's jobs" in text
    assert "held 55 GPU-hours. That is 62% of all GPU time" in text
    assert "at least 9 XID errors, on 2 of the 3 machines with an XID metric: b and a." in text
    with (copied / "reports/figures/node-failures-by-machine.csv").open(newline="") as file:
        worst = next(csv.DictReader(file))
    exposed_hours = 19 * 12 + 24 + 40 * 2 / 6 + 3 + 0.5  # a quarter of an hour touches two steps
    assert float(worst["corrected_chance"]) == pytest.approx(20 * poisson.sf(5, 7 * 15 / exposed_hours))

    report(copied, "--cluster", "small")
    assert "slurm large" not in (copied / "reports/failures.html").read_text()
    report(copied, "--since", "2026-01-06")
    assert "needs a report with no period" in (copied / "reports/failures.html").read_text()


@pytest.mark.slow
def test_days_and_exports_that_come_one_by_one_give_the_same_rows(sites, tmp_path):
    home = tmp_path / "home"
    with real_prometheus(tmp_path / "server", SERIES) as url:
        for number, (records, since, until) in enumerate([(SMALL[::2], 5, 6), (SMALL[1::2], 6, 7)]):
            period = {"since": f"2026-01-0{since}", "until": f"2026-01-0{until}"}
            export = write_export(tmp_path / f"{number}.txt", *records)
            build(home, "slurm", export, cluster="small", prometheus=url, **period)
    found, expected = marts(home), marts(sites)
    for table in ("failure_rates", "machine_failures"):
        assert found[table] == [row for row in expected[table] if row[1] == "small"] != []


@pytest.mark.slow
def test_old_xid_samples_are_removed_with_the_rest(copied):
    cli("remove", "slurm", "--cluster", "small", "--before", "2026-01-06T10:01", "--yes", "--home", copied)
    assert rows(copied, "select value from raw.slurm__xid_samples order by sampled_at") == [(31,), (48,)]
    assert rows(copied, "select distinct cluster from marts.failure_rates") == [("large",)]
