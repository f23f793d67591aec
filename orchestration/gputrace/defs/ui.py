"""Runs Dagster's web server and daemon on loopback, and stops all of it together."""

import os
import signal
import socket
import subprocess
import sys
import time
from contextlib import suppress

import dagster as dg
import filelock
import psutil
import requests

from gputrace.defs.instance import Automation, dagster_home, fail_dead_runs
from gputrace.errors import GputraceError, UsageError
from gputrace.home.layout import Home, write_json
from gputrace.progress import say, warn
from gputrace.warehouse.graph import load_graph
from gputrace.warehouse.project import Project

HOST = "127.0.0.1"
STOP_SECONDS = 15
WATCH_SECONDS = 2
# Scripts, and the saved state of the schedule and the sensor, know the code location by this name.
LOCATION_NAME = "gputrace.pipeline.definitions:definitions"


def serve(home: Home, port: int, automation: Automation) -> None:
    """Returns after Ctrl-C."""
    try:
        dg.ScheduleDefinition("trial", cron_schedule=automation.cron, job_name="refresh")
    except dg.DagsterInvalidDefinitionError:
        raise UsageError(f'--cron takes five fields, such as "0 2 * * *", not {automation.cron!r}.') from None
    _check_port_is_free(port)
    for folder in (home.inbox, home.logs):
        folder.mkdir(parents=True, exist_ok=True)
    try:
        # Two daemons would fire everything twice.
        with filelock.FileLock(home.root / ".ui.lock", timeout=0):
            automation.save(home)
            say("Starting Dagster's web server and daemon.")
            load_graph(Project(home))  # parse here, once, where an error can be shown
            with dg.DagsterInstance.from_config(str(dagster_home(home))) as instance:
                fail_dead_runs(instance, is_ui_stopped=True)
                try:
                    _run(home, port, automation)
                finally:
                    fail_dead_runs(instance, is_ui_stopped=True)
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
    location = {"module_name": "gputrace.defs.definitions", "attribute": "definitions", "location_name": LOCATION_NAME}
    write_json(workspace := dagster_home(home) / "workspace.yaml", {"load_from": [{"python_module": location}]})
    command = [sys.executable, "-m", "dagster", "dev", "--host", HOST, "--port", str(port), "-w", workspace.name]
    loaded = Project(home).fingerprint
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
        while dagster.poll() is None:
            time.sleep(WATCH_SECONDS)
            loaded = _reload_if_edited(home, url, loaded)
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
    with suppress(requests.RequestException):
        return _graphql(url, "{ version }").ok
    return False


def _reload_if_edited(home: Home, url: str, loaded: str) -> str:
    """Show a user's new or edited models in the UI. Returns the fingerprint of the project that it now shows."""
    try:
        if (current := Project(home).fingerprint) != loaded:
            say("The models or suites have changed, so Dagster is loading them again.")
            _graphql(url, "mutation { reloadWorkspace { __typename } }")
        return current
    except (OSError, GputraceError) as error:  # an editor may be replacing a file just now
        warn(f"the project could not be reloaded: {error}")
        return loaded


def _graphql(url: str, query: str) -> requests.Response:
    with requests.Session() as http:
        http.trust_env = False  # a proxy cannot reach this machine's loopback
        return http.post(f"{url}/graphql", json={"query": query}, timeout=300)


def _check_port_is_free(port: int) -> None:
    try:
        socket.create_server((HOST, port)).close()
    except OSError as error:
        raise UsageError(f"Port {port} cannot be used ({error.strerror}). Choose another with --port.") from error
