"""What the warehouse knows of a cluster's scheduler, from `marts.scheduler_settings` and `marts.account_shares`."""

import re
from dataclasses import dataclass
from typing import Any

from duckdb import DuckDBPyConnection

from gputrace.errors import GputraceError, UsageError
from gputrace.sources import get_source
from gputrace.studies.replay.policies.backfill import DEFAULT_DEPTH
from gputrace.warehouse.connection import records

_OF_CLUSTER = "where source = ? and cluster = ?"
_DURATION = re.compile(r"(?:(\d+)-)?(\d+):(\d+):(\d+)")


@dataclass(frozen=True)
class SlurmSettings:
    """Empty for a cluster whose settings are not loaded, or that Slurm does not run."""

    source: str
    cluster: str
    values: dict[tuple[str, str | None, str], str | None]  # by scope, the partition's or QOS's name, and setting
    shares: list[dict[str, Any]]

    @classmethod
    def read(cls, connection: DuckDBPyConnection, source: str, cluster: str) -> "SlurmSettings":
        place = [source, cluster]
        sql = f"select scope, name, setting, value from marts.scheduler_settings {_OF_CLUSTER}"
        values = {(scope, name, key): value for scope, name, key, value in connection.execute(sql, place).fetchall()}
        sql = f"from marts.account_shares {_OF_CLUSTER} order by account, user_id, virtual_cluster"
        return cls(source, cluster, values, records(connection, sql, *place))

    def text(self, setting: str) -> str:
        return self.values.get(("cluster", None, setting)) or ""

    def number(self, setting: str) -> float:
        return self._number(setting, self.text(setting) or "0")

    def seconds(self, setting: str) -> int:
        if not (found := _DURATION.fullmatch(self.text(setting))):
            raise GputraceError(f"{self.cluster}'s {setting} is {self.text(setting)!r}, not a time such as 7-00:00:00.")
        days, hours, minutes, seconds = (int(part or 0) for part in found.groups())
        return ((days * 24 + hours) * 60 + minutes) * 60 + seconds

    def of_each(self, scope: str, setting: str) -> dict[str | None, float]:
        """By the name of the partition or QOS."""
        own = ((name, value) for (at, name, key), value in self.values.items() if (at, key) == (scope, setting))
        return {name: self._number(setting, value) for name, value in own if value}

    def has_flag(self, flag: str) -> bool:
        return flag in self.text("PriorityFlags").upper().split(",")

    @property
    def is_multifactor(self) -> bool:
        return self.text("PriorityType").lower() == "priority/multifactor"

    @property
    def lacks_shares(self) -> bool:
        return self.is_multifactor and self.number("PriorityWeightFairShare") > 0 and not self.shares

    @property
    def ignores_memory(self) -> bool:
        """Slurm lets jobs overcommit a node's memory, unless it is told to count it."""
        return bool(self.text("SelectType")) and "MEMORY" not in self.text("SelectTypeParameters").upper()

    @property
    def backfill_depth(self) -> int:
        found = re.search(r"\bbf_max_job_test=([1-9]\d*)", self.text("SchedulerParameters"))
        return int(found[1]) if found else DEFAULT_DEPTH

    @property
    def policy(self) -> str | None:
        """The policy that is nearest to the cluster's own scheduler, if that is known."""
        if self.text("SchedulerType").lower() == "sched/builtin":
            return "fifo"
        if self.is_multifactor and not self.lacks_shares:
            return "fairshare"
        source = get_source(self.source)
        return None if source.has_publisher else source.replay_policy

    def unfollowed(self) -> list[str]:
        """The settings that change when jobs start, and that no policy of ours follows."""
        found = re.findall(
            r"\bbf_max_job_(?:assoc|part|start|user|user_part)\b(?!=0\b)", self.text("SchedulerParameters")
        )
        if self.text("PreemptType").lower() not in ("", "preempt/none"):
            found.append("preemption")
        if re.search("limits|safe", self.text("AccountingStorageEnforce"), re.IGNORECASE):
            found.append("association and QOS limits")
        return found

    def require_priorities(self) -> None:
        if not self.text("PriorityType"):
            raise UsageError(
                f"fairshare needs Slurm's priority weights, and the home has none for {self.cluster}. Load them with "
                "`gputrace build slurm --slurm-config FILE --shares FILE`, or use --policy backfill."
            )
        if self.lacks_shares:
            raise UsageError(
                f"fairshare needs the shares of {self.cluster}. Save the output of `sshare --all --parsable2`, and "
                "load it with `gputrace build slurm --shares FILE`."
            )

    def _number(self, setting: str, text: str) -> float:
        if not re.fullmatch(r"\d+(\.\d+)?", text):
            raise GputraceError(f"{self.cluster}'s {setting} is {text!r}, not a number. Load its settings again.")
        return float(text)
