"""Options and prompts that several commands share."""

import shlex
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Annotated

import typer

from gputrace.cli.output import Format
from gputrace.errors import UsageError
from gputrace.home.layout import Home

HomeOption = Annotated[
    Path | None,
    typer.Option("--home", help="The folder of the lake and warehouse.", show_default="$GPUTRACE_HOME, else ./data"),
]
FormatOption = Annotated[Format, typer.Option("--format", help="How to print the rows.")]
ClusterOption = Annotated[str, typer.Option("--cluster", help="The cluster.")]
SourceOption = Annotated[
    str | None, typer.Option("--source", help="Needed only if two sources have a cluster of that name.")
]
ZoneOption = Annotated[
    str | None, typer.Option("--timezone", help="The zone of dates and times.", show_default="from site.yml, else UTC")
]
YesOption = Annotated[bool, typer.Option("--yes", "-y", help="Go ahead without asking.")]


def locate(folder: Path | None) -> Home:
    """The home. Whatever the command writes, there or elsewhere, is as private as it is."""
    home = Home.locate(folder)
    home.adopt_umask()
    return home


def confirmer(yes: bool) -> Callable[[str], None]:
    def confirm(question: str) -> None:
        if yes:
            return
        if not (sys.stdin and sys.stdin.isatty() and sys.stderr.isatty()):
            raise UsageError(f"{question} There is no terminal to ask on; add --yes to go ahead.")
        typer.confirm(question, abort=True, err=True)

    return confirm


def home_flag(home: Home) -> str:
    """What a suggested command needs in order to find this home."""
    if home.root == Home.default_folder():
        return ""
    shown = home.root.relative_to(Path.cwd()) if home.root.is_relative_to(Path.cwd()) else home.root
    return f" --home {shlex.quote(str(shown))}"
