"""The command that writes a month's statement."""

import contextlib
from datetime import datetime
from pathlib import Path
from typing import Annotated, Literal

import typer

from gputrace.cli import output
from gputrace.cli.options import HomeOption, locate
from gputrace.errors import UsageError
from gputrace.home.catalog import Catalog
from gputrace.progress import warn

ENDINGS = (".csv", ".html", ".htm", ".txt")
COLUMNS = {"account": "account", "user": "user_id", "partition": "virtual_cluster", "gpu-model": "gpu_model"}


def statement(
    cluster: Annotated[str, typer.Option(help="The cluster.")],
    month: Annotated[datetime, typer.Option(formats=["%Y-%m"], metavar="YYYY-MM", help="The month, in UTC.")],
    by: Annotated[
        Literal["account", "user", "partition", "gpu-model"], typer.Option(help="What each line is for.")
    ] = "account",
    prices: Annotated[Path | None, typer.Option(help="A CSV file with gpu_model and price_per_gpu_hour.")] = None,
    out: Annotated[Path | None, typer.Option(help="A .csv, .html or .txt file, in place of the terminal.")] = None,
    source: Annotated[str | None, typer.Option(help="Needed only if two sources have a cluster of that name.")] = None,
    home: HomeOption = None,
) -> None:
    """Show a month's held, observed and idle GPU-hours, their cost, the waits and the jobs that idled most."""
    from gputrace.exports import destination
    from gputrace.home.permissions import narrow_like
    from gputrace.reports.pages import render_alone
    from gputrace.reports.statement import layout
    from gputrace.reports.statement.figures import Statement
    from gputrace.reports.statement.prices import read_prices
    from gputrace.warehouse.connection import open_published

    if not 1990 <= month.year < 2100:
        raise UsageError("--month must lie between 1990 and 2099.")
    if out and out.suffix.lower() not in ENDINGS:
        raise UsageError(f"--out must end in .csv, .html or .txt, which chooses the format; not {out.name!r}.")
    located, listed = locate(home), read_prices(prices) if prices else None
    path = destination.checked(out, located, is_folder=False) if out else None
    if path and prices and path == prices.resolve():
        raise UsageError("--out would overwrite the prices. Choose another file.")
    is_synthetic = Catalog.load(located).is_synthetic(located)
    with open_published(located) as connection:
        made = Statement(connection, source, cluster, month.date(), COLUMNS[by], listed, is_synthetic=is_synthetic)

    def show(ending: str) -> None:
        if ending == ".csv":
            output.print_csv(*layout.csv_rows(made))
        elif ending == ".txt":
            print(*map(output.printable, [layout.title_of(made), *layout.cautions(made)]), sep="\n")
            for table in layout.tables(made):
                print(f"\n{table.title}")
                output.print_text_table(table.headings, table.rows, table.text_columns)
                for note in table.notes:
                    print(output.printable(note))
        else:
            parts = {"title": layout.title_of(made), "cautions": layout.cautions(made), "tables": layout.tables(made)}
            print(render_alone("statement", built_at=made.built_at, **parts))

    if out is None or path is None:
        show(".txt")
        return
    with destination.workspace(path.parent) as folder:
        with (file := folder / path.name).open("w", encoding="utf-8") as stream, contextlib.redirect_stdout(stream):
            show(out.suffix.lower())
        narrow_like(file, path)
        file.replace(path)
    for caution in layout.cautions(made):
        warn(caution)
    print(path)
