"""Dagster's code server, daemon and web server, started and stopped together."""

import os
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Self

import psutil

from gputrace.defs.instance import START_FOLDER, dagster_home
from gputrace.errors import GputraceError
from gputrace.home.layout import Home, write_json

STOP_SECONDS = 15
# Do not change this name: users' scripts and the saved state of schedules and sensors refer to it.
LOCATION_NAME = "gputrace.pipeline.definitions:definitions"


class Services:
    def __init__(self, home: Home) -> None:
        self.home, self.log = home, home.logs / "ui.log"
        self.running: dict[str, subprocess.Popen[bytes]] = {}

    def __enter__(self) -> Self:
        # A code server runs whatever reaches its socket, so keep the sockets in a folder that only the owner can enter.
        self.private = Path(tempfile.mkdtemp(prefix="gputrace-"))
        self.log.write_bytes(b"")
        return self

    def start(self, host: str, port: int) -> None:
        socket, workspace = self.private / "code", self.private / "workspace.yaml"
        write_json(workspace, {"load_from": [{"grpc_server": {"socket": socket, "location_name": LOCATION_NAME}}]})
        code = ["--module-name", "gputrace.defs.definitions", "--attribute", "definitions"]
        code += ["--location-name", LOCATION_NAME]
        self._start("code server", "dagster", "code-server", "start", "--socket", socket, *code)
        self.wait_until(socket.exists)
        self._start("web server", "gputrace.defs.webserver", workspace, host, str(port))
        self._start("daemon", "dagster._daemon", "run", "--workspace", workspace)

    def check(self) -> None:
        for name, process in self.running.items():
            if process.poll() is not None:
                raise GputraceError(f"Dagster's {name} stopped by itself (status {process.returncode}). See {self.log}")

    def wait_until(self, is_ready: Callable[[], bool]) -> None:
        while not is_ready():
            self.check()
            time.sleep(0.25)

    def __exit__(self, *error: object) -> None:
        """Send SIGINT, then kill whatever is left, since a process can ignore the signal or leave children behind."""
        family = psutil.Process().children(recursive=True)
        with suppress(subprocess.TimeoutExpired, KeyboardInterrupt):
            for process in self.running.values():
                process.send_signal(signal.SIGINT)
            deadline = time.monotonic() + STOP_SECONDS
            # Do not wait for the code server, which is first. It would wait for its runs, which are failed anyway.
            for process in list(self.running.values())[1:]:
                process.wait(max(0, deadline - time.monotonic()))
        for process in self.running.values():
            with suppress(ProcessLookupError, AttributeError):
                os.killpg(process.pid, signal.SIGKILL)
        for member in family:
            with suppress(psutil.NoSuchProcess):
                member.kill()
        psutil.wait_procs(family, timeout=1)
        shutil.rmtree(self.private, ignore_errors=True)

    def _start(self, name: str, module: str, *arguments: str | Path) -> None:
        environment = {
            "GPUTRACE_HOME": str(self.home.root),
            "DAGSTER_HOME": str(dagster_home(self.home)),
            START_FOLDER: os.getcwd(),
            "TMPDIR": str(self.private),
            # A schedule or sensor tick may have to hash or scan a large archive.
            "DAGSTER_SCHEDULE_GRPC_TIMEOUT_SECONDS": "1800",
            "DAGSTER_SENSOR_GRPC_TIMEOUT_SECONDS": "1800",
        }
        with self.log.open("ab") as output:
            self.running[name] = subprocess.Popen(
                [sys.executable, "-m", module, *arguments],
                env=os.environ | environment,
                cwd=dagster_home(self.home),
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                start_new_session=True,
            )
