"""What `verify --sreport` prints."""

from gputrace.cli import output
from gputrace.errors import GputraceError
from gputrace.home.catalog import Catalog
from gputrace.home.layout import Home
from gputrace.studies.sreport import Line, compare_with_sreport
from gputrace.window import parse_period

HEADINGS = ["Month", "Account", "Result", "gputrace GPU-hours", "sreport GPU-hours"]
CAUSES = (
    "Usual causes: an export without --duplicates or --allusers, a missing export, a wrong --timezone, rows in "
    "audit.rejects, or the idle time of a reservation, which sreport bills to its accounts. If the cluster is not "
    "this machine's, choose another with --cluster."
)


def verify_with_sreport(
    home: Home, catalog: Catalog, cluster: str | None, since: str | None, until: str | None
) -> None:
    comparisons = compare_with_sreport(home, catalog, cluster, *parse_period(since, until))
    for comparison in comparisons:
        name, periods = output.printable(comparison.cluster), comparison.periods
        if not comparison.lines:
            print(f"{name}: nothing to compare, as no GPU was held in a whole past hour of that period.")
            continue
        gaps = ", where the logs cover it" * (len(periods) > 1)
        print(f"{name}, from {periods[0][0]:%Y-%m-%d %H:%M} to {periods[-1][1]:%Y-%m-%d %H:%M} UTC{gaps}")
        output.print_text_table(HEADINGS, [_cells(line) for line in comparison.lines], 3)
    lines = [line for comparison in comparisons for line in comparison.lines]
    if not lines:
        raise GputraceError("Nothing was compared with sreport, which counts whole past hours only.")
    different = [line for line in lines if not line.matches]
    unexplained = [line for line in different if not line.explanation]
    intended = len(different) - len(unexplained)
    print(
        f"{len(lines) - len(different)} of {len(lines)} monthly totals match sreport"
        + (f", and {intended} differ as intended." if intended else ".")
    )
    if unexplained:
        raise GputraceError(f"gputrace and sreport disagree in {len(unexplained)} of them. {CAUSES}")


def _cells(line: Line) -> list[str]:
    result = "matches" if line.matches else line.explanation or "DIFFERS"
    hours = [f"{seconds / 3600:,.3f}" for seconds in (line.ours, line.slurms)]
    return [f"{line.month:%Y-%m}", line.account or "(not stated)", result, *hours]
