"""Made-up series, and a real Prometheus on loopback that holds them."""

import json
import shutil
import socket
import subprocess
from contextlib import contextmanager

import pytest

from support.processes import wait_for

TEN = 1767607200  # 2026-01-05 10:00 UTC


def series(metric, values, start=TEN, step=30, **labels):
    """The first sample is 5 s after `start`. A value of None is a scrape that did not happen."""
    samples = [[start + 5 + place * step, str(value)] for place, value in enumerate(values) if value is not None]
    return {"metric": {"__name__": metric, **{name: str(value) for name, value in labels.items()}}, "values": samples}


def dcgm(host, gpu, values, metric="DCGM_FI_DEV_GPU_UTIL", **more):
    return series(metric, values, Hostname=host, gpu=gpu, UUID=f"GPU-{host}-{gpu}", **more)


def pod(name, phases, created=TEN, started=None, completed=None, gpus=1, job=None, uid=None, **more):
    """`phases` has a letter for each minute from its creation: Pending, Running, Succeeded or Failed.

    `more` may have its `node`, its `owner` as Kind/name, its `resource`, and `extra` series as (metric, value, labels).
    """
    labels = {"start": created, "step": 60, "namespace": "lab", "pod": name, "uid": uid or name}
    kind, _, owner = more.get("owner", f"Job/{job}" if job else "").partition("/")
    info = {"created_by_kind": kind, "created_by_name": owner} if owner else {}
    if started or "node" in more:
        info["node"] = more.get("node", "k1")
    constants = {"created": created, "start_time": started, "completion_time": completed}
    found = [series("kube_pod_info", [1] * len(phases), **labels, **info)]
    found += [series(f"kube_pod_{n}", [value] * len(phases), **labels) for n, value in constants.items() if value]
    for phase in ("Pending", "Running", "Succeeded", "Failed"):
        found.append(series("kube_pod_status_phase", [int(p == phase[0]) for p in phases], phase=phase, **labels))
    for container in range(gpus):
        request = {"container": f"c{container}", "resource": more.get("resource", "nvidia_com_gpu")}
        found.append(series("kube_pod_container_resource_requests", [1] * len(phases), **labels, **request))
    return found + [
        series(metric, [value] * len(phases), **labels, **own) for metric, value, own in more.get("extra", ())
    ]


def node(name, minutes, **resources):
    """`minutes` is a count, or a value of None for each minute that was not scraped."""
    scraped = [1] * minutes if isinstance(minutes, int) else minutes
    return [
        series("kube_node_status_allocatable", [s and amount for s in scraped], step=60, node=name, resource=resource)
        for resource, amount in {"cpu": 16, "memory": 2**36, **resources}.items()
    ]


def reply(*all_series, **more):
    return json.dumps({"status": "success", "data": {"resultType": "matrix", "result": all_series}, **more}).encode()


def write_reply(path, *all_series):
    path.write_bytes(reply(*all_series))
    return path


@contextmanager
def real_prometheus(folder, all_series, *flags, path=""):
    """Yields its base address."""
    if not (shutil.which("prometheus") and shutil.which("promtool")):
        pytest.skip("it needs Debian's package prometheus")
    folder.mkdir(parents=True, exist_ok=True)
    lines = []
    for one in all_series:
        labels = ",".join(f"{name}={json.dumps(value)}" for name, value in one["metric"].items() if name != "__name__")
        lines += [f"{one['metric']['__name__']}{{{labels}}} {value} {time}\n" for time, value in one["values"]]
    (folder / "samples.txt").write_text("".join([*lines, "# EOF\n"]))
    (folder / "config.yml").write_text("global: {}\n")
    fill = ["promtool", "tsdb", "create-blocks-from", "openmetrics", folder / "samples.txt", folder / "blocks"]
    subprocess.run(fill, check=True, capture_output=True)
    with socket.create_server(("127.0.0.1", 0)) as spare:
        address = f"127.0.0.1:{spare.getsockname()[1]}"
    command = ["prometheus", f"--config.file={folder}/config.yml", f"--storage.tsdb.path={folder}/blocks"]
    command += [f"--web.listen-address={address}", f"--web.route-prefix={path or '/'}", *flags]

    def is_ready():
        assert server.poll() is None, (folder / "log.txt").read_text()
        return "ready to receive" in (folder / "log.txt").read_text()

    with (folder / "log.txt").open("w") as log, subprocess.Popen(command, stderr=log) as server:
        try:
            wait_for(is_ready)
            yield f"http://{address}{path}"
        finally:
            server.terminate()
