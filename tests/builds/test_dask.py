"""A real scheduler and two worker processes on loopback."""

import os
import signal
import threading
from pathlib import Path

import pytest

from gputrace.build.load import Settings
from gputrace.build.on_dask import load_on_cluster
from gputrace.errors import GputraceError
from gputrace.home.layout import Home
from gputrace.ingest.source import Request, Task
from gputrace.sources.alibaba.sample import write_days
from support import processes
from support.homes import build, marts, rows
from support.server import serving

pytestmark = pytest.mark.slow

distributed = pytest.importorskip("distributed")
ARCHIVE = "asi_opensource_pod_hourly.zip"


@pytest.fixture
def cluster():
    with (
        distributed.LocalCluster(
            n_workers=0, host="127.0.0.1", protocol="tcp", dashboard_address="127.0.0.1:0"
        ) as scheduler,
        distributed.Client(scheduler, set_as_default=False) as client,
    ):
        workers = [
            processes.CONTEXT.Process(target=processes.run_dask_worker, args=[scheduler.scheduler_address])
            for _ in range(2)
        ]
        for worker in workers:
            worker.start()
        try:
            client.wait_for_workers(2, timeout=300)
            yield client
        finally:
            for worker in workers:
                worker.kill()
                worker.join()


def test_a_build_that_loses_a_worker_midway_equals_a_local_one(cluster, tmp_path):
    write_days(tmp_path / "in", [109, 110, 111], 1200, hours=range(2))
    process_ids, killed, once = list(cluster.run(os.getpid).values()), [], threading.Lock()

    def kill_a_worker_that_is_reading(*_):
        # The response is held back, so its reader is midway; once both workers are, either will do.
        if list(tmp_path.glob("dask/.work/pending-*")) and not killed:
            processes.wait_for(lambda: killed or len(list(tmp_path.glob("dask/.work/pending-*"))) >= 2)
            if once.acquire(blocking=False):
                os.kill(process_ids[0], signal.SIGKILL)
                killed.append(process_ids[0])

    with serving({ARCHIVE: (tmp_path / "in" / ARCHIVE).read_bytes()}) as server:
        build(tmp_path / "local", "alibaba", server.url(ARCHIVE), days="109-111")
        server.before_body = kill_a_worker_that_is_reading
        build(
            tmp_path / "dask", "alibaba", server.url(ARCHIVE), Settings(dask=cluster.scheduler.address), days="109-111"
        )
    assert killed and len(cluster.nthreads()) == 1
    assert marts(tmp_path / "dask") == marts(tmp_path / "local")
    loads = "select source_partition, table_name, rows_read, rows_stored from audit.loads order by all"
    assert rows(tmp_path / "dask", loads) == rows(tmp_path / "local", loads) != []


def test_a_worker_that_cannot_see_the_home_says_so(cluster, tmp_path, monkeypatch):
    # A relative path is this process's alone, as a folder on a local disk would be.
    monkeypatch.chdir(tmp_path)
    (tmp_path / "only-here").mkdir()
    home, task = Home(Path("only-here")), Task("all", "", Request(str(tmp_path)))
    with pytest.raises(GputraceError, match=r"worker tcp://127\.0\.0\.1:\d+ cannot see the home only-here"):
        list(load_on_cluster(home, "helios", [task], Settings(dask=cluster.scheduler.address)))
