"""The outcome of one check, whichever tool ran it."""

from dataclasses import dataclass

from gputrace.errors import GputraceError

ALL = "all"  # stands for every source, or for every partition of one


@dataclass(frozen=True)
class CheckResult:
    """A row of `audit.check_results`."""

    stage: str
    source: str
    table_name: str
    check_name: str
    status: str  # pass, warn, fail or error
    expected: str
    observed: str
    engine: str  # great_expectations, dbt or reader
    source_partition: str = ALL
    details: str | None = None  # GX's own result as JSON, for Data Docs
    query: str | None = None  # SQL that lists the rows at fault

    @property
    def stops_build(self) -> bool:
        return self.status in ("fail", "error")

    @property
    def finding(self) -> str:
        """What was seen is a whole sentence where it ends in a full stop, and else a value."""
        return self.observed if self.observed.endswith(".") else f"expected {self.expected}; saw {self.observed}"

    def __str__(self) -> str:
        place = f"{self.stage} {self.source}.{self.table_name}"
        if self.source_partition != ALL:
            place += f" ({self.source_partition})"
        return f"{place}: {self.check_name}: {self.finding}"


class ChecksFailed(GputraceError):
    """Carries every result of the step that failed, passes too, for `status` and the report."""

    def __init__(self, results: list[CheckResult], message: str | None = None) -> None:
        failed = [result for result in results if result.stops_build]
        lines = [f"{len(failed)} of {len(results)} checks failed:", *(f"  {result}" for result in failed[:8])]
        super().__init__(message or "\n".join(lines))
        self.results = results

    def __reduce__(self) -> tuple[type, tuple[list[CheckResult], str]]:
        return ChecksFailed, (self.results, str(self))
