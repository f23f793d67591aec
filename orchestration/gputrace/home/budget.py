"""How much memory and how many threads a build may use."""

import os
import re
from dataclasses import dataclass

from gputrace.errors import UsageError

GB = 10**9
DEFAULT_MEMORY = "4GB"
LIBRARIES = 600_000_000  # Dagster, dbt and GX, once imported


@dataclass(frozen=True)
class Budget:
    memory: int = 4 * GB
    max_threads: int = 1024

    @classmethod
    def parse(cls, text: str) -> "Budget":
        match = re.fullmatch(r"(\d+(?:\.\d+)?)\s*([MGT])(I?)B?", text.strip().upper())
        if not match:
            raise UsageError(f"--memory takes a size such as 4GB or 1500MB, not {text!r}.")
        memory = int(float(match[1]) * (1024 if match[3] else 1000) ** ("MGT".index(match[2]) + 2))
        if memory < GB:
            raise UsageError("--memory must be at least 1GB: the libraries alone take half of that.")
        return cls(memory)

    @property
    def duckdb_memory(self) -> int:
        # DuckDB's limit covers its buffers only, so leave room for what it allocates beside them.
        return int((self.memory - LIBRARIES) * 0.7)

    @property
    def threads(self) -> int:
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
        return max(1, min(cores, self.max_threads, self.duckdb_memory // 300_000_000))
