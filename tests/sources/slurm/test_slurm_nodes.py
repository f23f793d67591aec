"""One Slurm cluster with its inventories and its exporters' samples, in the marts."""

import re
from datetime import datetime, timedelta
from random import Random

import pytest

from gputrace.home.layout import Home
from support.homes import cli, report, rows
from support.prometheus import TEN, dcgm, series, write_reply
from support.sacct import load_all, record, write_export

NODES = {
    "typed": "gpu:a100:4(S:0,1)",
    "plain": "gpu:4",
    "two-kinds": "gpu:a100:1,gpu:t4:1",
    "shards": "gpu:v100:2,shard:8",
    "mps": "gpu:v100:1,mps:100",
    "mig": "gpu:1g.10gb:7",
    "cpu": "(null)",
}
LATER = {"typed": "gpu:h100:8", "added": "gpu:l4:1"}


def job(number, node, tres="gres/gpu=1", **fields):
    return record(number, NodeList=node, AllocTRES=tres, Account=f"a{number}", User=f"u{number}", **fields)


def gpu(host, number, values, metric="DCGM_FI_DEV_GPU_UTIL", **labels):
    return dcgm(host, number, values, metric, step=60, **labels)


JOBS = [
    job(1, "typed"),
    job(2, "typed", day="2026-01-07"),
    job(3, "added"),
    job(4, "plain", "gres/gpu=2"),
    job(5, "plain", start="10:30", end="10:50"),
    job(6, "two-kinds", "gres/gpu=3"),
    job(7, "shards", "gres/shard=2"),
    job(8, "shards", "gres/shard=1", start="10:30"),
    job(9, "mps", "gres/mps=20"),
    job(10, "mig"),
    job(11, "elsewhere", "gres/gpu:1g.10gb=1,gres/gpu:3g.40gb=1,gres/gpu=2"),
    job(12, "elsewhere", "gres/shard=1", start="11:00", end="12:00"),
    job(13, "stats"),
    job(14, "typed", "gres/gpu:a100=40,gres/gpu=40", day="2026-01-06"),
    job(15, "cpu", "cpu=1", day="2026-01-08"),
]
JOBSTATS = {"instance": "stats:9445", "minor_number": 0, "step": 60}
SERIES = [
    # No label names a job, and the host is named after its container.
    *(
        gpu("4f9c", number, values, instance="plain:9400", modelName="NVIDIA L40")
        for number, values in enumerate([[0] * 60, [0] * 10 + [70] * 30 + [0] * 20, [0] * 60, [None] * 5 + [0] * 55])
    ),
    gpu("shards", 0, [0] * 45 + [50] * 15, hpc_job=7),
    gpu("shards", 0, [None] * 30 + [0] * 15 + [50] * 15, hpc_job=8),
    # The label is by card, so it names the job on every slice.
    *(gpu("mig", 0, [0] * 45 + [n] * 15, "DCGM_FI_PROF_GR_ENGINE_ACTIVE", GPU_I_ID=n, hpc_job=10) for n in (0, 1)),
    series("nvidia_gpu_power_usage_milliwatts", [70_000] * 60, uuid="GPU-card", name="H100", **JOBSTATS),
    *(
        series(metric, [value] * 60, uuid="MIG-slice", name="H100 MIG 2g.20gb", **JOBSTATS)
        for metric, value in [("nvidia_gpu_graphics_util_percent", 0), ("nvidia_gpu_power_usage_milliwatts", 70_000)]
    ),
    gpu("typed", 0, [5], start=TEN + 2 * 86400),
]


def write_nodes(path, nodes):
    path.write_text(
        "".join(f"NodeName={n} CPUTot=8 Gres={g} RealMemory=2048 Partitions=a,b\n" for n, g in nodes.items())
    )
    return path


@pytest.fixture(scope="module")
def site(built_once):
    def make(folder):
        (folder / "capacity.csv").write_text("date,gpus\n2026-01-08,99\n")
        first = {"inventory": write_nodes(folder / "nodes-2026-01-06.txt", NODES), "capacity": folder / "capacity.csv"}
        load_all(
            folder / "home",
            (write_export(folder / "sacct.txt", *JOBS), {"cluster": "ours", **first}),
            (None, {"inventory": write_nodes(folder / "nodes-2026-01-07.txt", NODES | LATER)}),
            (None, {"prometheus": str(write_reply(folder / "reply.json", *SERIES))}),
        )

    return built_once("slurm-nodes", make) / "home"


def test_machines_are_the_latest_inventorys(site):
    assert rows(site, "select machine_id, gpu_model, gpus, cards from marts.machines order by 1") == [
        ("added", "l4", 1, 1),
        ("cpu", None, 0, 0),
        ("mig", "1g.10gb", 7, 1),
        ("mps", "v100", 1, 1),
        ("plain", None, 4, 4),
        ("shards", "v100", 2, 2),
        ("two-kinds", "a100+t4", 2, 2),
        ("typed", "h100", 8, 8),
    ]
    assert rows(site, "select distinct cpu_cores, memory_gib, partitions from marts.machines") == [(8, 2, "a,b")]


def test_each_inventory_gives_the_capacity_of_its_own_days_until_a_file_overrides_it(site):
    sql = """
        select distinct day(hour_start), capacity_gpu_hours, capacity_card_hours from marts.hourly_cluster_usage
        where is_covered order by 1
    """
    assert rows(site, sql) == [(5, 20, 14), (6, 20, 14), (7, 25, 19), (8, 99, None)]


def test_a_job_takes_its_nodes_model_and_its_share_of_a_card(site):
    sql = """
        select account[2:]::integer, gpu_model, round(gpu_hours, 2), round(card_hours, 2) from marts.monthly_usage
        where account != 'a14' order by 1, 2
    """
    assert rows(site, sql) == [
        (1, "a100", 1, 1),
        (2, "h100", 1, 1),  # the node had been rebuilt
        (3, "l4", 1, 1),  # only the later inventory has the node
        (4, "NVIDIA L40", 2, 2),
        (5, "NVIDIA L40", 0.33, 0.33),
        (6, None, 3, 3),
        (7, "v100", 0, 0.5),
        (8, "v100", 0, 0.13),
        (9, "v100", 0, 0.2),
        (10, "1g.10gb", 1, 0.14),
        (11, "1g.10gb", 1, 0.14),
        (11, "3g.40gb", 1, 0.43),
        (12, None, 0, None),
        (13, "H100 2g.20gb", 1, 0.29),
    ]
    sql = (
        "select gpu_model, is_gpu_model_from_node, gpu_sharing from marts.jobs where job_id in ('10', '14') order by 1"
    )
    assert rows(site, sql) == [("1g.10gb", True, "mig"), ("a100", False, None)]


def test_a_shard_of_unknown_size_makes_its_hours_cards_unknown(site):
    assert rows(site, "select job_id from marts.hourly_pod_usage where gpu_hours = 0 order by 1") == [
        ("7",),
        ("8",),
        ("9",),
    ]
    unknown = "select hour_start from marts.hourly_cluster_usage where is_covered and card_hours is null"
    assert rows(site, unknown) == [(datetime(2026, 1, 5, 11),)]


def test_only_a_job_that_is_alone_gets_readings(site):
    sql = "select job_id, observed_gpu_minutes, idle_gpu_minutes, idle_machine_minutes from marts.idle_fractions"
    assert sorted(rows(site, sql)) == [
        ("13", 60, 60, 60),  # the card that jobstats lists beside its slice is no second GPU
        ("2", 1, 0, 0),
        ("4", 75, 55, 15),  # for five minutes a GPU has no reading, and might be the job's
        ("7", 30, 30, 30),
    ]
    assert "4 of 4" in cli("verify", "--home", site).out
    assert rows(site, "select round(gpu_kwh, 6) from marts.idle_fractions where job_id = '13'") == [(0.02,)]


def test_jobs_that_share_are_idle_when_all_the_gpus_are(site):
    sql = (
        "select user_id, round(60 * shared_idle_gpu_hours, 2) from marts.{} where shared_idle_gpu_hours > 0 order by 1"
    )
    expected = [("u10", 45), ("u4", 20), ("u5", 10), ("u7", 7.5), ("u8", 3.75)]
    assert rows(site, sql.format("monthly_usage")) == rows(site, sql.format("idle_by_user")) == expected


def test_the_rankings_add_shared_idle_time_and_show_what_was_measured(site, quick_report):
    idlest = cli("statement", "--cluster", "ours", "--month", "2026-01", "--home", site).out.partition("idled most")[2]
    assert re.findall(r"\bu\d+", idlest) == ["u4", "u13", "u10", "u7", "u5", "u8"]
    report(site)
    [table] = Home(site).reports.rglob("idle-users.csv")
    sql = "select name, round(60 * idle_gpu_hours), round(measured_pct, 1) from read_csv(?) limit 3"
    assert rows(site, sql, str(table)) == [("u4", 75, 62.5), ("u13", 60, 100), ("u10", 45, 0)]


def test_the_inventory_and_the_samples_are_witnesses(site):
    warned = dict(rows(site, "select check_name, observed from audit.check_results where status = 'warn'"))
    assert "two-kinds" in warned["placements_fit_their_machine"]
    assert warned["cards_held_are_within_the_cards"].startswith("1 of ")
    assert "2026-01-06" in warned["days_with_gpu_jobs_have_readings"]


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(2))
def test_the_models_the_raw_totals_and_the_recount_agree_on_random_sharing(tmp_path, seed):
    """A difference between the three would stop a user's build."""
    random, midnight, jobs, found = Random(seed), TEN + 14 * 3600, [], []
    hosts = [f"n{number}" for number in range(40)]

    def values(count):
        return random.choices([0, 0, 0, 0, 0, 0, 30, 70, None, "NaN"], k=count)

    for number in range(1, 200):
        start = midnight + random.randrange(-900, 600, random.choice([1, 60]))
        end = start + random.randrange(0, 600, random.choice([1, 60]))
        nodes = random.sample(hosts, random.choice([1, 1, 1, 2]))
        times = [f"{datetime(1970, 1, 1) + timedelta(seconds=time):%FT%T}" for time in (start, start, end)]
        tres = random.choice(["gres/gpu=1", "gres/gpu=2", "gres/gpu=3", "gres/gpu=4", "gres/shard=1", "cpu=1"])
        jobs.append(
            record(number, "COMPLETED", *times, ElapsedRaw=end - start, NodeList=",".join(nodes), AllocTRES=tres)
        )
        for host in (host for host in nodes if int(host[1:]) % 2 and random.random() < 0.9):
            count = (end - start + 90) // 30
            gpus = random.sample(range(3), random.choice([1, 1, 2]))
            found += [dcgm(host, gpu, values(count), start=start, hpc_job=number) for gpu in gpus]
    for host in hosts:
        found += [dcgm(host, gpu, values(70), start=midnight - 900) for gpu in range(random.choice([1, 2, 2, 3]))]
    saved = write_reply(tmp_path / "reply.json", *(one for one in found if one["values"]))
    options = {"cluster": "ours", "prometheus": str(saved)}
    load_all(tmp_path / "home", (write_export(tmp_path / "sacct.txt", *jobs), options))
    [(spans,)] = rows(tmp_path / "home", "select count(*) from marts.idle_fractions")
    assert spans > 50 and f"{spans} of {spans}" in cli("verify", "--jobs", 999, "--home", tmp_path / "home").out
