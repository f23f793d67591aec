"""Runs Dagster's web server and daemon on loopback, and stops all of it together."""

import os
import signal
import socket
import subprocess
import sys
import time
from contextlib import suppress

import filelock
import httpx
import psutil

from gputrace.errors import GputraceError, UsageError
from gputrace.home.layout import Home
from gputrace.pipeline.instance import Automation, dagster_home
from gputrace.progress import say

HOST = "127.0.0.1"
STOP_SECONDS = 15


def serve(home: Home, port: int, automation: Automation) -> None:
    """Returns after Ctrl-C."""
    from dagster._utils.schedules import is_valid_cron_string

    from gputrace.warehouse.graph import load_graph

    if not is_valid_cron_string(automation.cron):
        raise UsageError(f'--cron takes five fields, such as "0 2 * * *", not {automation.cron!r}.')
    _refuse_busy_port(port)
    for folder in (home.inbox, home.logs):
        folder.mkdir(parents=True, exist_ok=True)
    try:
        # Two daemons would fire everything twice.
        with filelock.FileLock(home.root / ".ui.lock", timeout=0):
            automation.save(home)
            say("Starting Dagster's web server and daemon.")
            load_graph()  # parse here, once, where an error can be shown
            _run(home, port, automation)
    except filelock.Timeout:
        raise UsageError(f"Another `gputrace ui` is already serving {home.root}.") from None


def _run(home: Home, port: int, automation: Automation) -> None:
    url, log = f"http://{HOST}:{port}", home.logs / "ui.log"
    environment = {
        "GPUTRACE_HOME": str(home.root),
        "DAGSTER_HOME": str(dagster_home(home)),
        # A tick may have to hash or look through a large archive.
        "DAGSTER_SCHEDULE_GRPC_TIMEOUT_SECONDS": "1800",
        "DAGSTER_SENSOR_GRPC_TIMEOUT_SECONDS": "1800",
    }
    target = ["-m", "gputrace.pipeline.definitions", "-a", "definitions"]
    command = [sys.executable, "-m", "dagster", "dev", "--host", HOST, "--port", str(port), *target]
    for name in ("SIGINT", "SIGTERM", "SIGHUP"):
        if hasattr(signal, name):
            signal.signal(getattr(signal, name), signal.default_int_handler)
    with log.open("wb") as output:
        dagster = subprocess.Popen(
            command,
            env=os.environ | environment,
            cwd=dagster_home(home),
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            start_new_session=True,
        )
    try:
        while dagster.poll() is None and not _answers(url):
            time.sleep(0.5)
        if dagster.poll() is None:
            print(url, flush=True)
            say(f'Refreshing at "{automation.cron}" (UTC) and watching {home.inbox}. Ctrl-C stops it all.')
        dagster.wait()
        raise GputraceError(f"Dagster stopped by itself (status {dagster.returncode}). Its log is {log}")
    except KeyboardInterrupt:
        say("Stopping.")
    finally:
        _stop(dagster)


def _stop(dagster: subprocess.Popen[bytes]) -> None:
    """Ask first, then insist: `dagster dev` can ignore a signal, or leave its children behind."""
    family = []
    with suppress(psutil.NoSuchProcess, subprocess.TimeoutExpired, KeyboardInterrupt):
        family = psutil.Process(dagster.pid).children(recursive=True)
        dagster.send_signal(signal.SIGINT)
        dagster.wait(STOP_SECONDS)
    with suppress(ProcessLookupError, AttributeError):
        os.killpg(dagster.pid, signal.SIGKILL)
    for process in family:
        with suppress(psutil.NoSuchProcess):
            process.kill()
    dagster.wait()


def _answers(url: str) -> bool:
    try:
        return httpx.get(f"{url}/server_info", timeout=5, trust_env=False).is_success
    except httpx.TransportError:
        return False


def _refuse_busy_port(port: int) -> None:
    try:
        socket.create_server((HOST, port)).close()
    except OSError as error:
        raise UsageError(f"Port {port} cannot be used ({error.strerror}). Choose another with --port.") from error
