"""Runs Slurm's own programs, and tells their real errors from harmless messages."""

import os
import re
import shutil
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from gputrace.errors import GputraceError
from gputrace.home.pulls import Pull

TIMEOUT_S = 1800
# Every client prints `error:` lines about leftover options in slurm.conf, and then works as usual.
_LEFTOVER_OPTION = re.compile(r"error:.*\b(obsolete|defunct|deprecated|no longer|ignoring|removed)\b", re.IGNORECASE)
_LOST_DATABASE = re.compile(
    r"error:.*(slurmdbd|dbd_|database|mysql|mariadb|connect|persist|socket|timed out|munge|authenticat|denied"
    r"|response|message|unpack|accounting.storage\b)",
    re.IGNORECASE,
)
_TOO_WIDE = "Too wide of a date range"


class PeriodTooWide(GputraceError):
    """The period is over the site's MaxQueryTimeRange."""


@dataclass(frozen=True)
class Clients:
    """How to reach one cluster. A schedule may run with a bare PATH, so a pull remembers where sacct was."""

    sacct: str | None
    slurm_conf: str | None

    @classmethod
    def of_this_shell(cls) -> "Clients":
        return cls(shutil.which("sacct"), os.environ.get("SLURM_CONF"))

    @classmethod
    def of_pull(cls, pull: Pull) -> "Clients":
        return cls(pull.options["program"], pull.options["slurm_conf"])

    def find(self, name: str) -> str | None:
        """Take the program from beside sacct. One from elsewhere on the PATH may talk to another cluster."""
        sacct = shutil.which("sacct") or self.sacct
        return shutil.which(Path(sacct).with_name(name)) if sacct else shutil.which(name)

    def run(self, name: str, arguments: Sequence[str], output: IO[bytes]) -> None:
        """Run a program with its output going to a file. Times in the arguments and in the output are in UTC."""
        if not (program := self.find(name)):
            raise GputraceError(f"There is no {name} on the PATH, beside sacct. Run this on a login node.")
        environment = {key: value for key, value in os.environ.items() if key != "SLURM_CONF"}
        environment |= {"TZ": "UTC", "SLURM_TIME_FORMAT": "standard"}
        if self.slurm_conf:
            environment["SLURM_CONF"] = self.slurm_conf
        try:
            done = subprocess.run(
                [program, *arguments],
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=subprocess.PIPE,
                env=environment,
                timeout=TIMEOUT_S,
            )
        except subprocess.TimeoutExpired:
            raise GputraceError(f"{name} gave no answer in {TIMEOUT_S // 60} minutes.") from None
        lines = done.stderr.decode(errors="replace").splitlines()
        said = [line for line in lines if not _LEFTOVER_OPTION.search(line)]
        words = " ".join(" ".join(said or lines).split())
        failure = f"{name} failed with exit status {done.returncode}: {words[-600:] or 'it printed nothing.'}"
        if _TOO_WIDE in words:
            raise PeriodTooWide(failure)
        # Some releases report a lost database and still exit with 0.
        if done.returncode or any(map(_LOST_DATABASE.search, said)) or not os.fstat(output.fileno()).st_size:
            raise GputraceError(failure)
