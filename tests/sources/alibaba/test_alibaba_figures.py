"""The exported files and the figure marts against plain Python on the input files."""

import csv
import math
from collections import Counter, defaultdict
from statistics import mean

import numpy as np
import pyarrow.parquet as pq
import pytest
from pytest import approx

from support.homes import cli, rows

JOBS = ("training", "online_inference", "offline_inference", "dev")


def load(trace, table):
    return [
        row | {"day": int(file.parts[-3][4:]), "hour": int(file.parts[-2][5:])}
        for file in sorted((trace / "input" / f"asi_opensource_{table}").rglob("*.parquet"))
        for row in pq.ParquetFile(file).read().to_pylist()
    ]


def family(row):
    return row["gpu_spec_public"].removesuffix("-141GB")


def total(pods, column="used_gpu_hours", **wanted):
    return round(math.fsum(p[column] for p in pods if all(p[name] == value for name, value in wanted.items())), 9)


@pytest.fixture(scope="module")
def pods(trace):
    return load(trace, "pod_hourly")


@pytest.fixture(scope="module")
def week(pods):
    return [pod for pod in pods if pod["day"] >= 109 and pod["gpu_request"] > 0]


@pytest.fixture(scope="module")
def servers(trace, pods):
    """The week's server-hours, each with its pods."""
    placed = defaultdict(list)
    for pod in pods:
        placed[pod["day"], pod["hour"], pod["server_id"]].append(pod)
    listed = {(row["day"], row["hour"], row["server_id"]): row for row in load(trace, "server_hourly")}
    for key, row in listed.items():
        unborrowed = total(placed[key], state_public="Standby", priority_class="HP") - total(
            placed[key], priority_class="LP"
        )
        row["taken"] = total(placed[key], priority_class="HP", state_public="Unknown") + max(unborrowed, 0)
        row["cores"] = row["cpu_capacity_cores"] - total(placed[key], "cpu_request_cores", priority_class="HP")
        row["pods"] = placed[key]
    return [row for row in listed.values() if row["day"] >= 109]


@pytest.fixture(scope="module")
def exported(trace, tmp_path_factory):
    out = tmp_path_factory.mktemp("figures") / "derived"
    cli("export", "alibaba-figures", "--home", trace / "home", "--out", out)
    assert len(list(out.rglob("*.csv"))) == 18
    return lambda pattern: list(csv.DictReader(next(out.rglob(pattern)).read_text().splitlines()))


def test_job_type_hours_select_by_gpu_memory(exported, pods):
    late = [pod for pod in pods if pod["day"] >= 109 and pod["gpu_mem_request"] > 0]
    found = {row["job_type"]: float(row["sum_used_card_hour"]) for row in exported("job_type_used_hours.csv")}
    assert found == approx({job: total(late, job_type_public=job) for job in (*JOBS, "other")})


def test_priorities_count_rows_in_the_publishers_order(exported, week):
    counts = Counter((family(pod), pod["priority_class"]) for pod in week)
    found = [(row["server_gpu_spec"], int(row["lp_pod_hours"])) for row in exported("gpu_spec_priority_pod_hours.csv")]
    assert found == [(name, counts[name, "LP"]) for name in ("A10", "L20", "H20", "A100", "H800", "XPU-A")]


def test_model_shares_leave_out_the_unknown_model(exported, week):
    found = exported("fig_model_type_dist/summary.csv")
    known = [pod for pod in week if pod["job_type_public"] == "training" and pod["model_type_public"] != "unknown"]
    assert (len(found), found[0]["job_type"], found[0]["server_gpu_spec"]) == (50, "training", "")
    assert float(found[0]["percentage"]) == approx(100 * total(known, model_type_public="genai") / total(known))


def test_allocation_is_an_unweighted_mean_of_means(exported, servers):
    ratios = defaultdict(lambda: defaultdict(list))
    for row in servers:
        if row["hour"] % 2 == 0 or row["hour"] == 23:
            ratios[family(row)][row["day"], row["hour"]].append(row["taken"] / row["gpu_count"])
    found = {row["gpu_spec_public"]: float(row["ratio_9300"]) for row in exported("server_alloc_summary.csv")}
    assert found == approx({name: mean(map(mean, hours.values())) for name, hours in ratios.items()}, abs=1e-6)


def test_fragmentation_leaves_out_the_largest_servers(exported, servers):
    chosen = [row for row in servers if row["hour"] % 2 == 0 and row["gpu_count"] != 16]
    free = [(round(max(row["gpu_count"] - row["taken"], 0), 9), row["cores"] >= 96) for row in chosen]
    hours = len({(row["day"], row["hour"]) for row in chosen})
    found = next(r for r in exported("fig_idle_gpu_fragmentation/summary.csv") if r["job_config"] == "gpu8_cpu96")
    assert [float(value) * hours for value in list(found.values())[2:5]] == approx(
        [
            sum(int(gpus) for gpus, has_cores in free if has_cores and gpus < 8),
            sum(min(gpus, 8) for gpus, has_cores in free if not has_cores),
            sum(gpus for gpus, _ in free),
        ]
    )


def test_slots_are_pooled_by_cluster_and_by_switch(exported, servers):
    pools = {"cluster_id": Counter(), "asw_id": Counter()}
    for row in servers:
        has_hp = any(pod["priority_class"] == "HP" for pod in row["pods"])
        if (row["day"], row["hour"]) == (109, 10) and has_hp and family(row) in ("H20", "XPU-A", "L20", "A100"):
            gpus = row["gpu_count"] - int(total(row["pods"], "gpu_request", priority_class="HP"))
            for key, pool in pools.items():
                pool[row[key]] += max(min(gpus, row["cores"] // 12), 0)
    found = next(r for r in exported("fig_asw_available_slots/summary.csv") if r["gpu_spec_public"] == "heterogenous")
    expected = [sum(slots // 128 for slots in pool.values()) for pool in pools.values()]
    assert [float(value) for value in list(found.values())[4:]] == expected
    assert expected[0] > 0


def test_traffic_quantiles_are_of_the_samples_above_the_cut(exported):
    samples = [row for row in exported("server_network_samples.csv") if row["job_types"] == "training"]
    sent = [value for row in samples if (value := float(row["server_transmit_bps"])) > 0.001]
    found = exported("fig_server_network_cdf/summary.csv")[2]
    assert (int(found["server_count"]), float(found["tx_p95_gibps"])) == approx((len(samples), np.quantile(sent, 0.95)))
    assert [row["server_receive_bps"] for row in samples if row["day"] == "111"] == ["1.5"]


def test_a_workload_is_taken_at_its_first_largest_hour(exported, week):
    hours = defaultdict(list)
    for pod in week:
        hours[pod["workload_id"], pod["day"], pod["hour"]].append(pod)
    best = {}
    for key in sorted((key for key in hours if key[0]), key=lambda key: (-total(hours[key], "gpu_request"), key)):
        best.setdefault(key[0], total(hours[key], "cpu_request_cores"))
    assert {row["workload_id"]: float(row["cpu_request_cores"]) for row in exported("asi_samples.csv")} == best


def test_cores_per_gpu_round_both_up(exported, trace, week):
    chosen = [pod for pod in week if pod["hour"] % 2 == 0 and pod["job_type_public"] == "training"]
    expected = Counter(math.ceil(pod["cpu_request_cores"] / math.ceil(pod["gpu_request"])) for pod in chosen)
    samples = [row for row in exported("fig_cpu_gpu_ratio/samples.csv") if row["job_type"] == "training"]
    assert Counter(float(row["cpu_gpu_ratio"]) for row in samples) == expected
    assert {row["hour"] for row in samples} == {"06", "10"}
    query = "select cpu_cores_per_gpu, pod_rows from marts.alibaba_fig14_cpu_gpu_ratio where job_type = 'training'"
    assert dict(rows(trace / "home", query)) == expected


def test_utilisation_bins_equal_numpys(trace, week):
    chosen = [
        p for p in week if p["ready_status"] and p["job_type_public"] == "training" and p["avg_gpu_sm_util"] is not None
    ]
    values = [pod["avg_gpu_sm_util"] / (100 * pod["gpu_request"]) for pod in chosen]
    counts, edges = np.histogram(np.minimum(values, 1), np.linspace(0, 1, 501))
    query = """select upper_edge, pod_rows from marts.alibaba_fig15_utilisation_cdf
        where measure = 'gpu_util_fraction' and job_type = 'training'"""
    assert dict(rows(trace / "home", query)) == {edge: n for edge, n in zip(edges[1:], counts, strict=True) if n}


def test_durations_fall_into_logarithmic_bins(exported, trace):
    query = """select group_name, upper_edge_hours, cumulative_fraction from marts.alibaba_fig16_run_time_cdf
        where group_kind = 'job_type' order by all"""
    assert rows(trace / "home", query) == [
        ("online_inference", approx(1e5), 1),
        ("training", approx(0.001), approx(1 / 3)),
        ("training", approx(10 ** (-3 + 8 * 338 / 999)), approx(2 / 3)),
        ("training", approx(10 ** (-3 + 8 * 375 / 999)), 1),
    ]
    assert Counter(row["group_type"] for row in exported("job_execution_hours.csv")) == {"job_type": 4, "model_type": 3}
