"""Small hand-made copies of the Alibaba trace."""

import io
import zipfile

import pyarrow as pa
import pyarrow.parquet as pq

KINDS = {
    "workload_id": None,
    "server_id": "s1",
    "gpu_spec_public": "H20",
    "priority_class": "HP",
    "job_type_public": "training",
    "model_type_public": "genai",
    "is_genai_request": False,
    "schedule_delay_sec": 0,
    "ready_delay_sec": -1,
    "ready_status": True,
}
POD = KINDS | {
    "cluster_id": "c1",
    "state_public": "Unknown",
    "server_gpu_count": 8,
    "server_cpu_capacity_cores": 96,
    "gpu_mem_request": 0,
    "cpu_request_cores": 2.0,
    **dict.fromkeys(("avg_gpu_sm_util", "avg_gpu_mem_gib", "avg_cpu_request_util", "avg_memory_util")),
}


def pod(pod_id, gpus=1.0, held=None, **more):
    return POD | {"pod_id": pod_id, "gpu_request": gpus, "used_gpu_hours": gpus if held is None else held} | more


def server(server_id, gpus=8, cores=96, **more):
    place = {"server_id": server_id, "cluster_id": "c1", "asw_id": "a1", "gpu_spec_public": "H20"}
    return place | {"gpu_count": gpus, "cpu_capacity_cores": cores} | more


def span(pod_id, gpus, hours, **more):
    return KINDS | {"pod_id": pod_id, "gpu_request": gpus, "duration_hours": hours, "schedule_status": True} | more


def member(table, day=None, hour=None, part=0):
    place = "" if day is None else f"day={day}/hour={hour:02}/"
    return f"asi_opensource_{table}/{place}part-{part:03}.parquet"


def parquet(rows):
    sink = io.BytesIO()
    pq.write_table(pa.Table.from_pylist(rows) if isinstance(rows, list) else rows, sink)
    return sink.getvalue()


def unpacked(folder, files):
    """Write `files`, which maps paths to rows or bytes."""
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else parquet(content))
    return folder


def zipped(files, method=zipfile.ZIP_STORED):
    sink = io.BytesIO()
    with zipfile.ZipFile(sink, "w", method) as archive:
        for name, content in files.items():
            archive.writestr(name, content if isinstance(content, bytes) else parquet(content))
    return sink.getvalue()
