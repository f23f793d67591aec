"""The four outputs that describe the scheduler, and how to tell them apart."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from gputrace.ingest.source import flag_of
from gputrace.project import fingerprint
from gputrace.sources.slurm.saved_output import SavedOutput
from gputrace.sources.slurm.scheduler.settings import Row, read_config, read_partitions, read_qos
from gputrace.sources.slurm.scheduler.shares import read_shares
from gputrace.sources.slurm.stored import CONFIG, PARTITIONS, QOS, SHARES, SIDE_INPUTS

_HEAD_LINES = 100
# The configuration names its cluster, and so does sshare with --clusters.
_CLUSTER = re.compile(r"[\s\"]*(?:ClusterName\s*=|CLUSTER:)\s*([^\s\",;]+)", re.IGNORECASE)


class Reading(NamedTuple):
    rows: list[Row]
    cluster: str | None  # the one that the output names
    warnings: list[str]

    @property
    def digest(self) -> str:
        """It covers only what is stored, so changing usage figures and times make no new partition."""
        return fingerprint(sorted(repr([value for name, value in row.items() if name != "line"]) for row in self.rows))


@dataclass(frozen=True)
class Kind:
    table: str
    command: str
    mark: str  # a pattern for a line near the top of this output, and of none of the others
    read_rows: Callable[[SavedOutput], list[Row]]
    pull_flags: tuple[str, ...] = ()

    @property
    def flag(self) -> str:
        return flag_of(SIDE_INPUTS[self.table])

    @property
    def program(self) -> str:
        return self.command.split()[0]

    @property
    def cure(self) -> str:
        return f"{self.flag} takes the whole output of `{self.command}`."

    def read(self, path: Path, label: str | None = None) -> Reading:
        saved = SavedOutput(path, self.cure, label)
        head = saved.lines[:_HEAD_LINES]
        alike = [kind for kind in KINDS.values() if any(re.search(kind.mark, line, re.IGNORECASE) for line in head)]
        if alike and self not in alike:
            raise saved.refusal(f"looks like the output of `{alike[0].command}`, which goes to {alike[0].flag}")
        rows = self.read_rows(saved)
        if saved.has_open_end and self.table != CONFIG:  # a configuration's reader knows how far it must go
            saved.warnings.append(f"{saved.label} has no line end after its last line, so it may be cut short.")
        cluster = next((found[1] for found in map(_CLUSTER.match, saved.lines) if found), None)
        return Reading(rows, cluster, saved.warnings)


KINDS = {
    kind.table: kind
    for kind in (
        Kind(CONFIG, "scontrol show config", r"\bBOOT_TIME\s*=", read_config),
        Kind(SHARES, "sshare --all --parsable2", r"\bRaw ?Shares\b", read_shares, ("--partition",)),
        Kind(PARTITIONS, "scontrol show partition", r"\bTotalNodes=", read_partitions, ("--oneliner", "--all")),
        Kind(QOS, "sacctmgr show qos --parsable2", r"\bUsageFactor\b", read_qos),
    )
}
