"""Real processes that start quickly: they are forked from a server that has already imported the libraries."""

import multiprocessing
import os
import pkgutil
import resource
import signal
import sys
import time
from pathlib import Path

CONTEXT = multiprocessing.get_context("forkserver")
CONTEXT.set_forkserver_preload(["support.warm", "pytest"])
# The server is a new Python, which is not told where the tests are.
os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, [os.environ.get("PYTHONPATH"), str(Path(__file__).parents[1])]))


def start(args, log, *, killed_at=None, max_file_bytes=None, site=None):
    """Run a command. `killed_at` is (function, before or after): there the process gets SIGKILL.

    `site` is a folder with more installed packages.
    """
    how = (dict(os.environ), killed_at, max_file_bytes, site)
    process = CONTEXT.Process(target=_main, args=([*map(str, args)], str(log), *how))
    process.start()
    return process


def finish(process):
    process.join(600)
    if process.exitcode is None:
        process.kill()
    return process.exitcode


def _main(args, log, environment, killed_at, max_file_bytes, site):
    os.environ.clear()
    os.environ.update(environment)
    os.dup2(os.open(log, os.O_WRONLY | os.O_CREAT | os.O_TRUNC), 2)
    if site:
        sys.path.insert(0, str(site))
        pkgutil.resolve_name("gputrace.sources._sources").cache_clear()
    from gputrace.cli.main import main  # it gives `build` the flags of the sources that it finds

    if killed_at:
        owner_name, _, name = killed_at[0].rpartition(".")
        owner = pkgutil.resolve_name(owner_name)
        function = getattr(owner, name)

        def die(*arguments, **keywords):
            if killed_at[1] == "after":
                function(*arguments, **keywords)
            os.kill(os.getpid(), signal.SIGKILL)

        setattr(owner, name, die)
    if max_file_bytes:
        resource.setrlimit(resource.RLIMIT_FSIZE, (max_file_bytes, max_file_bytes))
    sys.argv = ["gputrace", *args]
    main()


def wait_for(condition, seconds=900):
    """The condition's first true value. The deadline only keeps a broken test from hanging."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.25)
    return value


def run_dask_worker(address):
    import asyncio

    from distributed import Worker

    async def serve():
        async with Worker(address, nthreads=1, host="127.0.0.1", dashboard_address="127.0.0.1:0") as worker:
            await worker.finished()

    asyncio.run(serve())
