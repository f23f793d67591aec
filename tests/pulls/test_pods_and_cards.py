"""One Kubernetes cluster with every kind of GPU and pod, from a saved reply to the marts."""

import shutil
from random import Random

import pytest

from support.homes import build, cli, rows
from support.prometheus import TEN, dcgm, node, pod, series, write_reply

A100, HOUR = "NVIDIA A100", {"started": TEN, "completed": TEN + 3600}
RAN = "R" * 60 + "S"
INIT, REQUEST = "kube_pod_init_container_resource_requests", "kube_pod_container_resource_requests"
TWO = {"container": "helper", "resource": "nvidia_com_gpu"}


def gpu(host, number, values, owner=None, metric="DCGM_FI_DEV_GPU_UTIL", **labels):
    named = {"exported_namespace": "lab", "exported_pod": owner} if owner else {}
    return dcgm(host, number, values, metric, **{"step": 60, "modelName": A100} | named | labels)


def on_slice(host, instance, profile, owner, model=A100):
    labels = {"GPU_I_ID": instance, "GPU_I_PROFILE": profile, "modelName": model}
    return [
        gpu(host, 0, [0] * 60, owner, "DCGM_FI_PROF_GR_ENGINE_ACTIVE", **labels),
        gpu(host, 0, [140] * 60, owner, "DCGM_FI_DEV_POWER_USAGE", **labels),
    ]


SERIES = [
    # kube-state-metrics is down for ten minutes of the second hour.
    *node("k1", [1] * 80 + [None] * 10 + [1] * 30, nvidia_com_gpu=64),
    *node("mixed", 60, nvidia_com_mig_3g_40gb=2),
    *pod("mig-named", RAN, **HOUR, node="mixed", resource="nvidia_com_mig_3g_40gb"),
    *on_slice("mixed", 1, "3g.40gb", "mig-named"),
    *on_slice("mixed", 2, "3g.40gb", None),
    *node("a30", 60, nvidia_com_gpu=1),
    *pod("mig-plain", RAN, **HOUR, node="a30"),
    *on_slice("a30", 1, "2g.12gb", "mig-plain", "NVIDIA A30"),
    *node("sliced", 60, nvidia_com_gpu=4),
    *pod("slice-long", RAN, **HOUR, node="sliced"),
    *pod("slice-short", "R" * 30 + "S", started=TEN, completed=TEN + 1800, node="sliced"),
    gpu("sliced", 0, [0] * 10 + [90] * 20, "slice-short"),
    gpu("sliced", 0, [None] * 30 + [0] * 15 + [50] * 15, "slice-long"),
    *node("hami", 60, nvidia_com_gpu=10),
    *pod(
        "hami", RAN, **HOUR, node="hami", extra=[(REQUEST, 30, {"container": "c0", "resource": "nvidia_com_gpucores"})]
    ),
    gpu("hami", 0, [5] * 60, "hami"),
    *node("unseen", 60, nvidia_com_gpu_shared=4),
    *pod("unknown-share", RAN, **HOUR, node="unseen", resource="nvidia_com_gpu_shared"),
    *pod("amd", RAN, **HOUR, resource="amd_com_gpu"),
    *pod("intel", RAN, **HOUR, resource="gpu_intel_com_i915"),
    # Its exporter is named after its own pod, and restarts.
    *node("dra", 60),
    *pod("dra", RAN, **HOUR, node="dra", gpus=0),
    *(gpu("exporter-a", n, [0] * 30, "dra") for n in (0, 1)),
    *(gpu("exporter-b", n, [None] * 30 + [80] * 30, "dra") for n in (0, 1)),
    *pod("init", RAN, **HOUR, extra=[(INIT, 2, TWO)]),
    *pod(
        "sidecar",
        RAN,
        **HOUR,
        extra=[
            (INIT, 2, TWO),
            ("kube_pod_init_container_info", 1, {"container": "helper", "restart_policy": "Always"}),
        ],
    ),
    *pod("crashed", "R" * 60 + "F", started=TEN, completed=TEN + 300),
    *pod("no-image", "P" * 60 + "F", started=TEN),
    *pod("no-start", "P" * 30 + "R" * 30 + "S", completed=TEN + 3600, node="k1"),
    *pod("web-1", RAN, **HOUR, gpus=0, owner="ReplicaSet/web-5f7469756b"),
    *pod("web-2", RAN, **HOUR, gpus=0, owner="ReplicaSet/web-6bf9c5c9c6"),
    *pod("canary", RAN, **HOUR, gpus=0, owner="ReplicaSet/canary-6bf9c5c9c6"),
    series(
        "kube_replicaset_owner",
        [1],
        namespace="lab",
        replicaset="canary-6bf9c5c9c6",
        owner_kind="Rollout",
        owner_name="canary",
    ),
    *pod("nightly-1", RAN, **HOUR, gpus=0, job="nightly-290"),
    series("kube_job_owner", [1], namespace="lab", job_name="nightly-290", owner_kind="CronJob", owner_name="nightly"),
    *pod(
        "labelled",
        RAN,
        **HOUR,
        extra=[("kube_pod_labels", 1, {"label_example_org_cost_centre": "c7", "label_by": "ada"})],
    ),
    gpu("sliced", 0, [None] * 82 + [0] * 5, "in-the-outage"),
]


@pytest.fixture(scope="module")
def pool(built_once):
    def make(folder):
        saved = write_reply(folder / "reply.json", *SERIES)
        build(
            folder / "home", "kubernetes", cluster="pool", prometheus=str(saved), account_label="example.org/costCentre"
        )

    return built_once("pool", make) / "home"


def test_each_kind_of_gpu_counts_as_the_scheduler_does_and_as_its_share_of_a_card(pool):
    sql = """
        select job_id, gpu_sharing, round(sum(gpu_hours), 2), round(sum(card_hours), 2)
        from marts.hourly_pod_usage join marts.jobs using (job_id) group by all
    """
    assert {name: tuple(values) for name, *values in rows(pool, sql)} == {
        "mig-named": ("mig", 1, 0.43),
        "mig-plain": ("mig", 1, 0.5),
        "slice-long": ("time_slice", 1, 0.25),
        "slice-short": ("time_slice", 0.5, 0.13),
        "hami": ("time_slice", 1, 0.3),
        "unknown-share": ("time_slice", 1, None),
        **dict.fromkeys(["amd", "intel", "labelled"], (None, 1, 1)),
        **dict.fromkeys(["dra", "init"], (None, 2, 2)),
        "sidecar": (None, 3, 3),
        **dict.fromkeys(["crashed", "no-image"], (None, 0.98, 0.98)),  # until their last sample before they failed
        "no-start": (None, 0.5, 0.5),
    }
    models = rows(pool, "select gpu_model from marts.jobs where gpu_sharing = 'mig' order by job_id")
    assert models == [("NVIDIA A100 3g.40gb",), ("NVIDIA A30 2g.12gb",)]
    assert rows(pool, "select card_hours from marts.hourly_cluster_usage order by trace_hour limit 1") == [(None,)]


def test_machines_have_their_cards(pool):
    assert rows(pool, "select machine_id, gpus, cards, cpu_cores, memory_gib from marts.machines order by 1") == [
        (name, gpus, cards, 16, 64)
        for name, gpus, cards in [
            ("a30", 1, 1),
            ("dra", 2, 2),
            ("hami", 10, 1),
            ("k1", 64, 64),
            ("mixed", 2, 1),
            ("sliced", 4, 1),
            ("unseen", 4, None),
        ]
    ]


def test_a_shared_card_gives_readings_only_while_one_pod_has_it(pool):
    idle = (
        "select job_id, observed_gpu_minutes, idle_gpu_minutes from marts.idle_fractions where job_id ~ 'slice.*|dra'"
    )
    assert sorted(rows(pool, idle)) == [("dra", 120, 60), ("slice-long", 30, 15)]
    shared = (
        "select job_id, round(60 * shared_idle_gpu_hours) from marts.hourly_pod_usage where shared_idle_gpu_hours > 0"
    )
    assert sorted(rows(pool, shared)) == [("slice-long", 10), ("slice-short", 10)]
    assert "5 of 5" in cli("verify", "--home", pool).out


def test_a_slice_gets_its_share_of_the_cards_energy(pool):
    sql = (
        "select job_id, round(gpu_kwh, 6), round(idle_gpu_kwh, 6) from marts.idle_fractions where job_id ~ 'mig.*|dra'"
    )
    assert sorted(rows(pool, sql)) == [("dra", None, None), ("mig-named", 0.06, 0.06), ("mig-plain", 0.07, 0.07)]


def test_a_workload_is_the_top_owner(pool):
    sql = "select workload_id, count(*) from marts.jobs where gpus = 0 or job_id = 'amd' group by all order by 1"
    assert rows(pool, sql) == [
        ("lab/CronJob/nightly", 1),
        ("lab/Deployment/web", 2),
        ("lab/Pod/amd", 1),
        ("lab/Rollout/canary", 1),
    ]


def test_a_pod_with_no_start_time_has_no_wait(pool):
    sql = "select jobs.wait_s, spans.wait_s from marts.jobs as jobs join marts.job_spans as spans using (job_id)"
    assert rows(pool, f"{sql} where job_id = 'no-start'") == [(None, None)]
    assert rows(pool, "select sum(queued_job_hours) from marts.hourly_cluster_usage") == [(0,)]


def test_an_outage_is_not_covered_and_the_warnings_name_what_is_missing(pool):
    assert rows(pool, "select is_covered from marts.hourly_cluster_usage order by trace_hour") == [(True,), (False,)]
    warned = dict(rows(pool, "select check_name, observed from audit.check_results where status = 'warn'"))
    assert "lab/in-the-outage" in warned["named_pods_hold_a_gpu"]
    assert "kube_pod_start_time" in warned["pods_that_ran_have_a_start_time"]
    assert "label_example_org_cost_centre" in warned["gpu_pods_have_the_owner_labels"]
    assert not any("--host-map" in text for text in warned.values())


@pytest.mark.slow
def test_owner_labels_are_remembered_and_apply_to_the_days_in_the_lake(pool, tmp_path):
    home = shutil.copytree(pool, tmp_path / "home")
    rebuilt = build(home, "kubernetes", cluster="pool", user_label="by")
    assert rows(home, "select distinct account, user_id from marts.monthly_usage order by 1") == [
        ("c7", "ada"),
        ("lab", None),
    ]
    assert "int_kubernetes__host_spans" not in rebuilt


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(2))
def test_the_models_the_raw_totals_and_the_recount_agree_on_random_pods(tmp_path, seed):
    """A difference between the three would stop a user's build."""
    random, first, found = Random(seed), TEN + 14 * 3600 - 900, []
    nodes = {f"n{number}": random.choice([f"n{number}", f"exporter-{number}"]) for number in range(30)}  # and hosts

    def values(count):
        return random.choices([0, 0, 0, 0, 0, 0, 30, 70, None, "NaN"], k=count)

    for name, host in nodes.items():
        found += [dcgm(host, gpu, values(70), start=first) for gpu in range(random.choice([0, 1, 2, 2]))]
        allocatable = [random.choice([0, 2, 4])] * 35
        found.append(
            series("kube_node_status_allocatable", allocatable, first, 60, node=name, resource="nvidia_com_gpu")
        )
    for number in range(150):
        start, minutes = first + random.randrange(0, 1500, random.choice([1, 60])), random.randrange(1, 9)
        name, place = f"p{number % 100}", random.choice(list(nodes))
        times = [random.choice([time, time, None]) for time in (start, start + random.randrange(60 * minutes + 1))]
        more = {"node": place, "resource": random.choice(["nvidia_com_gpu"] * 4 + ["nvidia_com_gpu_shared"])}
        more |= {
            "uid": f"u{number}",
            "gpus": random.choice([0, 1, 1, 2]),
            "job": random.choice([None, f"j{number % 40}"]),
        }
        found += pod(name, random.choice("PR") * minutes + random.choice("RSF"), start, *times, **more)
        labels = {"start": start, "exported_namespace": "lab", "exported_pod": name}
        found += [dcgm(nodes[place], gpu, values(2 * minutes + 2), **labels) for gpu in range(random.randrange(3))]
    saved = write_reply(tmp_path / "reply.json", *(one for one in found if one["values"]))
    build(tmp_path / "home", "kubernetes", cluster="pool", prometheus=str(saved))
    [(spans,)] = rows(tmp_path / "home", "select count(*) from marts.idle_fractions")
    assert spans > 40 and f"{spans} of {spans}" in cli("verify", "--jobs", 999, "--home", tmp_path / "home").out
