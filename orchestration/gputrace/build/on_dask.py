"""Loading partitions on a Dask cluster whose workers share the home."""

import logging
import uuid
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from gputrace.build.load import Settings, load_partition
from gputrace.build.shrinking import Shrunken
from gputrace.errors import GputraceError, UsageError
from gputrace.home.catalog import Partition
from gputrace.home.layout import Home
from gputrace.ingest.source import Task
from gputrace.progress import count_text, say
from gputrace.sources import get_source

CONNECT_SECONDS = 10


def load_on_cluster(home: Home, source: str, tasks: list[Task], settings: Settings) -> Iterator[Partition | Shrunken]:
    """Yield loads as they finish. Dask may rerun a lost worker's task, which `load_partition` makes safe."""
    try:
        import distributed
    except ImportError:
        raise UsageError("--dask needs the optional extra. Install gputrace with `[dask]` after its path.") from None
    logging.getLogger("distributed").handlers.clear()  # send Dask's log to the build log, not the terminal
    logging.getLogger("distributed").propagate = True
    # Each worker looks for this new file, to prove that it shares the home.
    proof = home.scratch / f"proof-{uuid.uuid4().hex}"
    proof.parent.mkdir(exist_ok=True)
    proof.touch()
    # A worker already runs one task per thread, so each task gets a single thread.
    settings = replace(settings, budget=replace(settings.budget, max_threads=1))
    reader = get_source(source).reader
    with _connect(distributed, str(settings.dask)) as client:
        workers = len(client.nthreads())
        say(f"  on {count_text(workers, 'Dask worker')}" if workers else "  waiting for Dask workers to join")
        futures = [
            client.submit(_work, home, source, task, settings, proof, reader, key=f"{source}-{task.name}-{proof.name}")
            for task in tasks
        ]
        try:
            yield from (future.result() for future in distributed.as_completed(futures, loop=client.loop))
        except distributed.KilledWorker as error:
            raise GputraceError(
                f"Dask workers died again and again on {error.task}. Give each more memory, or fewer threads."
            ) from error
        except distributed.client.FutureCancelledError as error:
            raise GputraceError(f"Lost the Dask scheduler ({error}). The same command goes on from here.") from error


def _connect(distributed: Any, address: str) -> Any:
    try:
        return distributed.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except ValueError as error:
        raise UsageError(f"--dask takes an address such as tcp://HOST:8786 ({error}).") from error
    except OSError as error:
        raise GputraceError(f"No Dask scheduler answers at {address}. Start one with `dask scheduler`.") from error


def _work(home: Home, source: str, task: Task, settings: Settings, proof: Path, reader: str) -> Partition | Shrunken:
    from distributed import get_worker

    worker = f"The Dask worker {get_worker().address}"
    if not proof.exists():
        raise GputraceError(f"{worker} cannot see the home {home.root}. Mount it on every worker, at the same path.")
    if not task.request.is_remote and not Path(str(task.request.origin)).exists():
        raise GputraceError(f"{worker} cannot see {task.request.origin}. Put it where every worker can read it.")
    if get_source(source).reader != reader:
        raise GputraceError(f"{worker} has another version of gputrace. Install the same one everywhere.")
    return load_partition(home, source, task, settings)
