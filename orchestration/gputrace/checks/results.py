"""The outcome of one check, whichever tool ran it."""

from dataclasses import dataclass

from gputrace.errors import GputraceError
from gputrace.ingest.slices import ALL

SHOWN_FAILURES = 8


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
    engine: str  # great_expectations, dbt, reader or recount
    source_partition: str = ALL
    details: str | None = None  # GX's own result as JSON, for Data Docs
    query: str | None = None  # SQL that lists the rows at fault
    defined_in: str | None = None  # the suite, test or model file

    @property
    def stops_build(self) -> bool:
        return self.status in ("fail", "error")

    @property
    def finding(self) -> str:
        """What was seen is a whole sentence where it ends in a full stop, and else a value."""
        rule = self.expected if self.expected.endswith(".") else f"There should be {self.expected}."
        return self.observed if self.observed.endswith(".") else f"{rule} The check found {self.observed}."

    @property
    def next_step(self) -> str:
        """What to do about a check that stops the build."""
        if self.status == "error":
            return "Correct what could not run. The message above names the cause."
        if self.stage == "raw":
            return "Correct the input and load it again. If the input is right, change the check."
        rerun = f"`gputrace dbt build --select +{self.table_name}` runs the models again on a copy."
        return f"Correct the model or the input that gives these rows, or change the check if it is wrong. {rerun}"

    def __str__(self) -> str:
        table = "" if self.table_name == "input" else f", {self.stage} table {self.table_name}"
        part = "" if self.source_partition == ALL else f" ({self.source_partition})"
        return f"{self.source}{table}{part}: {self.finding} [{self.check_name}]"


class ChecksFailed(GputraceError):
    """Carries every result of the step that failed, passes too, for `status` and the report."""

    def __init__(self, results: list[CheckResult], message: str | None = None) -> None:
        failed = [result for result in results if result.stops_build]
        lines = [f"{len(failed)} of {len(results)} checks failed:"]
        for result in failed[:SHOWN_FAILURES]:
            lines += [f"  {result}", *[f"    It is defined in {result.defined_in}."] * bool(result.defined_in)]
        lines += [f"Next: {result.next_step}" for result in failed[:1]]
        super().__init__(message or "\n".join(lines))
        self.results = results

    def __reduce__(self) -> tuple[type, tuple[list[CheckResult], str]]:
        return ChecksFailed, (self.results, str(self))
