"""What the lake holds of each exporter's series."""

import json

import pyarrow.parquet as pq
import pytest

from support.homes import ingest, read
from support.prometheus import dcgm, pod, series, write_reply
from support.sacct import record, write_export

AMD = {"hostname": "amd01", "gpu_id": 3, "gpu_uuid": "a1", "card_series": "MI300X", "job_id": 7, "job_user": "ada"}
SLICE = {"instance": "gpu01:9445", "minor_number": 1, "name": "NVIDIA H100 MIG 2g.20gb"}


def stored(opened, tmp_path, *all_series, **options):
    export, saved = write_export(tmp_path / "sacct.txt", record(7)), write_reply(tmp_path / "reply.json", *all_series)
    day = ingest(opened, "slurm", export, cluster="ours", prometheus=str(saved), **options)[-1]
    return {table: pq.read_table(opened.home.root / day.file(table)).to_pylist() for table in day.tables}


def columns(rows, *names):
    return [tuple(row[name] for name in names) for row in rows]


@pytest.mark.parametrize(
    ("metrics", "labels", "expected"),
    [
        (
            {
                "DCGM_FI_DEV_GPU_UTIL_RATIO": 1.04,
                "DCGM_FI_DEV_FB_USED_BYTES": 2**31,
                "DCGM_FI_DEV_BOARD_POWER_WATTS": 70,
            },
            {"hostname": "gpu01", "gpu": 2, "UUID": "GPU-2", "hpc_job": 7},
            ("gpu01", 2, None, "7", 100, 2048, 70),
        ),
        (
            {"DCGM_FI_DEV_GPU_UTIL_RATIO": 0, "DCGM_FI_PROF_GR_ENGINE_UTIL_RATIO": 0.5},
            {"Hostname": "localhost", "instance": "gpu01:9400", "gpu": 0, "GPU_I_ID": 4},
            ("gpu01", 0, 4, None, 50, None, None),
        ),
        ({"DCGM_FI_PROF_GR_ENGINE_ACTIVE": 0.25}, {"Hostname": "a", "gpu": 0}, ("a", 0, None, None, 25, None, None)),
        (
            {"DCGM_FI_DEV_GPU_UTIL": 0, "DCGM_FI_PROF_GR_ENGINE_ACTIVE": 0.25},
            {"Hostname": "a", "gpu": 0},
            ("a", 0, None, None, 0, None, None),
        ),
        (
            {"gpu_gfx_activity": 40, "gpu_used_vram": 9, "gpu_power_usage": 600},
            AMD,
            ("amd01", 3, None, "7", 40, 9, 600),
        ),
        ({"amd_gpu_gfx_activity": 65535}, AMD, ("amd01", 3, None, "7", None, None, None)),
        (
            {"nvidia_gpu_graphics_util_percent": 0.75, "nvidia_gpu_jobId": 7},
            SLICE | {"uuid": "MIG-b"},
            ("gpu01", 1, 0, "7", 75, None, None),
        ),
    ],
)
def test_each_exporters_names_and_units(opened, tmp_path, metrics, labels, expected):
    tables = stored(opened, tmp_path, *(series(metric, [value], **labels) for metric, value in metrics.items()))
    names = ("host", "gpu", "mig_instance", "owner", "utilisation_pct", "memory_mib", "power_w")
    assert columns(tables["gpu_samples"], *names) == [expected]


def test_a_slice_keeps_its_number_when_a_later_pull_finds_another(opened, tmp_path):
    first, second = (series("nvidia_gpu_graphics_util_percent", [0], uuid=f"MIG-{n}", **SLICE) for n in "ba")
    stored(opened, tmp_path, first)
    tables = stored(opened, tmp_path, first, second)
    assert columns(tables["gpu_samples"], "uuid", "mig_instance") == [("MIG-b", 0), ("MIG-a", 1)]
    assert set(columns(tables["series"], "gpu_model", "mig_profile")) == {("NVIDIA H100", "2g.20gb")}


def test_every_label_is_kept(opened, tmp_path):
    [row] = stored(opened, tmp_path, dcgm("gpu01", 0, [1, 2], rack="it's 7"))["series"]
    assert json.loads(row["labels"]) == {"Hostname": "gpu01", "gpu": "0", "UUID": "GPU-gpu01-0", "rack": "it's 7"}
    assert (row["metric"], row["last_value"]) == ("DCGM_FI_DEV_GPU_UTIL", 2)


def test_a_label_that_may_name_a_person_is_hashed_as_the_exports_are(opened, tmp_path):
    [row] = stored(opened, tmp_path, series("gpu_gfx_activity", [1], **AMD), hash_users=True)["series"]
    [export] = (p for p in opened.catalog().of("slurm") if "sacct" in p.tables)
    [user] = pq.read_table(opened.home.root / export.file("sacct"))["user"].to_pylist()
    assert json.loads(row["labels"])["job_user"] == user != "ada"
    [row] = stored(opened, tmp_path, series("gpu_gfx_activity", [1, 1], **AMD))["series"]  # also without the flag
    assert json.loads(row["labels"])["job_user"] == user


@pytest.mark.parametrize(
    ("labels", "owner"),
    [
        ({"pod": "watcher", "namespace": "ops", "exported_pod": "train", "exported_namespace": "lab"}, "lab/train"),
        ({"pod_name": "watcher", "pod_namespace": "lab", "pod": "train", "namespace": "lab"}, "lab/train"),
        ({"pod_name": "train", "pod_namespace": "lab", "pod": "watcher", "namespace": "lab"}, "lab/train"),
        ({"pod": "watcher", "namespace": "lab"}, None),
        ({"pod": "nvidia-dcgm-exporter-x", "namespace": "ops"}, None),
    ],
)
def test_the_pod_is_never_the_exporters_own(tmp_path, labels, owner):
    pods = [*pod("train", "R"), *pod("watcher", "R", gpus=0, owner="DaemonSet/watcher")]
    saved = write_reply(tmp_path / "reply.json", *pods, dcgm("k1", 0, [0], **labels))
    tables = read(tmp_path, "kubernetes", None, cluster="pool", prometheus=str(saved)).tables
    assert columns(tables["gpu_samples"], "owner") == [(owner,)]


def test_a_resource_that_is_not_counted_is_named(tmp_path):
    saved = write_reply(tmp_path / "reply.json", *pod("train", "R", resource="example_org_vgpu"))
    result = read(tmp_path, "kubernetes", None, cluster="pool", prometheus=str(saved))
    assert columns(result.tables["pods"], "gpus") == [(0,)] and "example_org_vgpu" in result.warnings[0]
