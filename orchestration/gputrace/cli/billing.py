"""The command that writes a statement."""

from __future__ import annotations

from contextlib import nullcontext, redirect_stdout
from datetime import datetime
from functools import partial
from io import StringIO
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from gputrace.cli import output
from gputrace.cli.options import ClusterOption, HomeOption, SourceOption, ZoneOption, locate
from gputrace.errors import GputraceError, UsageError
from gputrace.home.catalog import Catalog
from gputrace.home.layout import Home
from gputrace.home.ledger import Ledger
from gputrace.home.ownership import require_home
from gputrace.home.pulls import now
from gputrace.home.removals import load_removals
from gputrace.progress import say, warn
from gputrace.safe_text import file_name

if TYPE_CHECKING:
    from gputrace.reports.cluster import Cluster
    from gputrace.reports.statement.figures import Figures
    from gputrace.reports.statement.lines import Statement

ENDINGS = (".csv", ".html", ".htm", ".txt")
COLUMNS = {
    "account": "account",
    "user": "user_id",
    "partition": "virtual_cluster",
    "qos": "qos",
    "gpu-model": "gpu_model",
}


def statement(
    cluster: ClusterOption,
    month: Annotated[datetime | None, typer.Option(formats=["%Y-%m"], metavar="YYYY-MM", help="The month.")] = None,
    since: Annotated[str | None, typer.Option(help="In place of a month: from this date or time.")] = None,
    until: Annotated[str | None, typer.Option(help="With --since: before this date or time.")] = None,
    timezone: ZoneOption = None,
    by: Annotated[
        str, typer.Option(metavar="KEY,KEY", help=f"What each line is for: one or more of {', '.join(COLUMNS)}.")
    ] = "account",
    account: Annotated[str | None, typer.Option(help="Only this account, with nothing of any other.")] = None,
    prices: Annotated[
        Path | None,
        typer.Option(help="A CSV file with gpu_model and price_per_gpu_hour.", show_default="from site.yml"),
    ] = None,
    close: Annotated[bool, typer.Option("--close", help="Store the month. Later changes become adjustments.")] = False,
    out: Annotated[
        str | None,
        typer.Option(metavar="PATH", help="A .csv, .html or .txt file, or a folder for a page for each account."),
    ] = None,
    source: SourceOption = None,
    home: HomeOption = None,
) -> None:
    """Show a period's GPU-hours and their cost, the idle time, the waits and the jobs that idled most."""
    from gputrace.exports import destination
    from gputrace.home.site_file import read_site
    from gputrace.reports.cluster import choose_zone, find_cluster, unknown_clusters
    from gputrace.reports.period import Period
    from gputrace.reports.statement import closing, drawing_up
    from gputrace.reports.statement.cautions import cautions
    from gputrace.reports.statement.charges import require_prices
    from gputrace.reports.statement.lines import Statement, of_account
    from gputrace.reports.statement.prices import read_prices
    from gputrace.warehouse.connection import open_published

    _check_usage(month, since, until, account, close=close)
    columns, located = _columns(by), locate(home)
    path = destination.checked(Path(out), located, is_folder=_is_folder(out)) if out is not None else None
    site = read_site(located)
    if close:
        require_home(located, "cannot store a closed month")
    with located.lock() if close else nullcontext(), open_published(located) as connection:
        found = find_cluster(connection, source, cluster)
        for line in unknown_clusters(connection, site):
            warn(line)
        zone, price_file = choose_zone(found.source, found.name, timezone, site), prices or site.of(found.name).prices
        if path and price_file and path == price_file.resolve():
            raise UsageError("--out would overwrite the prices. Choose another file.")
        period = Period.of_month(month.date(), zone) if month else Period.between(str(since), until, zone)
        ledger, as_stored = Ledger(located, found.source, found.name), partial(_name_as_stored, located, found)
        figures = closing.load_closed(ledger, period.month) if period.month else None
        if figures:
            say(f"{period.month:%Y-%m} is closed, so this is its stored statement, with its own zone and prices.")
        else:
            listed = None
            if price_file:
                listed = drawing_up.fitted_prices(found, read_prices(price_file, zone), zone, as_stored)
            figures = drawing_up.draw_up(located, found, period, listed)
        shown = figures
        if account is not None:
            shown = of_account(figures, _find_account(found, figures, [account, as_stored(account)]))
        if shown.prices:
            require_prices(shown.use.charges, f"{period.month:%Y-%m}" if period.month else "the period")
        if close and period.month and not figures.closed_at:
            if not figures.prices and any(charge.line for charge in figures.adjustments):
                raise UsageError("This month carries adjustments that have costs, so it needs --prices to be closed.")
            figures.closed_at = now()
            closing.save_closed(ledger, period.month, figures)
            _report_closing(figures)
    made = Statement(shown, columns, account)
    if out is None or path is None:
        _print(made, ".txt")
        return
    files = _pages_by_account(made) if _is_folder(out) else {path.name: _rendered(made, Path(out).suffix.lower())}
    written = destination.write_texts(path if _is_folder(out) else path.parent, files)
    for caution in cautions(shown):
        warn(output.printable(caution))
    if not shown.prices:
        say("There are no costs without --prices, or a price file in site.yml.")
    for file in written:
        print(file)


def _check_usage(
    month: datetime | None, since: str | None, until: str | None, account: str | None, *, close: bool
) -> None:
    if (month is None) == (since is None) or (since is None) != (until is None):
        raise UsageError("Give either --month, or --since and --until.")
    if month and not 1990 <= month.year < 2100:
        raise UsageError("--month must lie between 1990 and 2099.")
    if close and (month is None or account is not None):
        raise UsageError("--close stores a whole month for every account, so it needs --month and takes no --account.")


def _columns(by: str) -> list[str]:
    keys = [key.strip().lower().replace("_", "-") for key in by.split(",")]
    if unknown := [key for key in keys if key not in COLUMNS]:
        raise UsageError(f"--by takes one or more of {', '.join(COLUMNS)}, with commas between; not {unknown[0]!r}.")
    return list(dict.fromkeys(COLUMNS[key] for key in keys))


def _is_folder(out: str) -> bool:
    path = Path(out).expanduser()
    if out.endswith("/") or not path.suffix or (path.is_dir() and path.suffix.lower() not in ENDINGS):
        return True
    if path.suffix.lower() not in ENDINGS:
        raise UsageError(f"--out must end in .csv, .html or .txt for a file, or in / for a folder; not {path.name!r}.")
    return False


def _name_as_stored(home: Home, cluster: Cluster, name: str) -> str:
    from gputrace.sources import get_source

    own = Catalog.load(home).of_cluster(cluster.source, cluster.name)
    if not own:
        return name
    stored = get_source(cluster.source).name_as_stored(name, home, own)
    return load_removals(home, cluster.source, cluster.name).whole(stored)


def _find_account(cluster: Cluster, figures: Figures, spellings: list[str]) -> str:
    from gputrace.reports.cluster import OWN
    from gputrace.reports.statement.lines import accounts_of

    for name in spellings:
        if name in accounts_of(figures) or cluster.ask(
            f"from marts.job_spans where {OWN} and account = $name limit 1", name=name
        ):
            return name
    raise GputraceError(f"No job of {cluster.name} has run in an account {spellings[0]!r}. Check its spelling.")


def _report_closing(figures: Figures) -> None:
    say(f"Closed {figures.use.period.month:%Y-%m}. What changes in it will be an adjustment in the next open month.")
    if figures.use.is_partial:
        warn("The month is only partly covered by the logs, and was closed all the same.")
    if not figures.prices:
        warn("The month was closed without prices, so it has hours and no costs.")


def _pages_by_account(whole: Statement) -> dict[str, str]:
    from gputrace.reports.statement.lines import Statement, accounts_of, of_account

    pages = {}
    for account in accounts_of(whole.figures):
        own = Statement(of_account(whole.figures, account), whole.columns, whole.subject or account or "no account")
        pages[f"{file_name(account) if account else '(no account)'}.html"] = _rendered(own, ".html")
    if not pages:
        warn("No account held a GPU in that period, so there is no page to write.")
    return pages


def _rendered(made: Statement, ending: str) -> str:
    with redirect_stdout(StringIO()) as text:
        _print(made, ending)
    return text.getvalue()


def _print(made: Statement, ending: str) -> None:
    from gputrace.reports.statement import layout

    if ending == ".csv":
        output.print_csv(*made.csv_rows())
    elif ending == ".txt":
        output.print_document(layout.document(made))
    else:
        from gputrace.reports.pages import render_alone

        print(render_alone("alone", **vars(layout.document(made))))
