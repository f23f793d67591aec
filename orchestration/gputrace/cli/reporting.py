"""The command that writes the report."""

import gc
from typing import Annotated

import typer

from gputrace.cli.options import HomeOption, locate
from gputrace.reports.selection import Selection
from gputrace.reports.site import DEFAULT_PRICE, write_site


def report(
    price: Annotated[
        float | None,
        typer.Option(
            min=0,
            help="US dollars for one GPU-hour, to price idle time.",
            show_default=f"from site.yml, else {DEFAULT_PRICE:g}",
        ),
    ] = None,
    source: Annotated[str | None, typer.Option(help="Only this source.")] = None,
    cluster: Annotated[str | None, typer.Option(help="Only this cluster.")] = None,
    since: Annotated[str | None, typer.Option(help="Only jobs submitted, and hours, from this date or time.")] = None,
    until: Annotated[str | None, typer.Option(help="Only those before this date or time.")] = None,
    home: HomeOption = None,
) -> None:
    """Write the findings, the data quality page and the data dictionary, and print the path of the first page."""
    gc.set_threshold(200_000, 50, 100)  # as for a build: most objects come from imports and never die
    print(write_site(locate(home), price, Selection(source, cluster, since, until)))
