"""`gputrace ui`: checks that it can start, serves until Ctrl-C, and reloads an edited project."""

import signal
import socket
import time
from contextlib import suppress

import dagster as dg
import requests

from gputrace.defs.instance import Automation, dagster_home, fail_dead_runs
from gputrace.defs.owner_only import can_tell_users_apart
from gputrace.defs.services import Services
from gputrace.errors import GputraceError, UsageError
from gputrace.home.layout import Home
from gputrace.home.locks import locked
from gputrace.home.ownership import make_home
from gputrace.progress import say, warn
from gputrace.warehouse.graph import load_graph
from gputrace.warehouse.project import Project

HOST = "127.0.0.1"
WATCH_SECONDS = 2


def serve(home: Home, port: int, automation: Automation) -> None:
    """Serve the UI until the user presses Ctrl-C."""
    try:
        dg.ScheduleDefinition("trial", cron_schedule=automation.cron, job_name="refresh")
    except dg.DagsterInvalidDefinitionError:
        raise UsageError(f'--cron takes five fields, such as "0 2 * * *", not {automation.cron!r}.') from None
    _check_port_is_free(port)
    say("Starting Dagster's web server and daemon.")
    load_graph(Project(home))  # parse the project before the servers start, so that errors reach the terminal
    make_home(home)
    for folder in (home.inbox, home.logs):
        folder.mkdir(parents=True, exist_ok=True)
    # Allow one UI per home, because two daemons would start every scheduled run twice.
    with locked(home.root / ".ui.lock", if_taken=UsageError(f"Another `gputrace ui` is already serving {home.root}.")):
        automation.save(home)
        with dg.DagsterInstance.from_config(str(dagster_home(home))) as instance:
            fail_dead_runs(instance, is_ui_stopped=True)
            try:
                _run(home, port, automation)
            finally:
                fail_dead_runs(instance, is_ui_stopped=True)


def _run(home: Home, port: int, automation: Automation) -> None:
    url, loaded = f"http://{HOST}:{port}", Project(home).fingerprint
    for name in ("SIGINT", "SIGTERM", "SIGHUP"):
        if hasattr(signal, name):
            signal.signal(getattr(signal, name), signal.default_int_handler)
    if not can_tell_users_apart():
        warn("this system does not say who owns a connection, so every user of this machine can use the UI.")
    try:
        with Services(home) as services:
            services.start(HOST, port)
            services.wait_until(lambda: _answers(url))
            print(url, flush=True)
            say(f'Refreshing at "{automation.cron}" (UTC) and watching {home.inbox}. Ctrl-C stops it all.')
            while True:
                time.sleep(WATCH_SECONDS)
                services.check()
                loaded = _reload_if_edited(home, url, loaded)
    except KeyboardInterrupt:
        say("Stopped.")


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
