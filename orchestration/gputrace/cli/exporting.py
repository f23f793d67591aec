"""The command that writes data for other tools."""

from datetime import datetime
from pathlib import Path
from typing import Annotated, Any

import typer

from gputrace.cli.options import HomeOption, locate
from gputrace.errors import UsageError
from gputrace.exports import TRACE_FORMATS, format_names, writer_of
from gputrace.home.budget import DEFAULT_MEMORY, Budget
from gputrace.progress import count_text, say
from gputrace.safe_text import printable
from gputrace.window import parse_time


def _trace_option(*names: str, text: str) -> Any:
    return typer.Option(*names, help=text, rich_help_panel=f"For {', '.join(TRACE_FORMATS)}")


def export(
    name: Annotated[str, typer.Argument(metavar="FORMAT", help=f"One of {', '.join(format_names())}.")],
    out: Annotated[Path, typer.Option(help="A file for a simulator's trace, else a folder.")],
    source: Annotated[str | None, _trace_option(text="The source to replay, where the home holds several.")] = None,
    cluster: Annotated[str | None, _trace_option(text="Only this cluster.")] = None,
    since: Annotated[str | None, _trace_option(text="Only jobs submitted from this date or time on (UTC).")] = None,
    until: Annotated[str | None, _trace_option(text="Only jobs submitted before this date or time (UTC).")] = None,
    gpu_only: Annotated[bool, _trace_option("--gpu-only", text="Leave out spans that held no GPU.")] = False,
    memory: Annotated[str, typer.Option(help="The memory to stay within.")] = DEFAULT_MEMORY,
    home: HomeOption = None,
) -> None:
    """Write a trace for a scheduling simulator, or the marts as files. Prints the files' paths."""
    from gputrace.exports import destination
    from gputrace.exports.replay import Replay, Selection
    from gputrace.sql import literal
    from gputrace.warehouse.choice import holds_synthetic_data
    from gputrace.warehouse.connection import open_published

    name, located, budget = name.lower(), locate(home), Budget.parse(memory)
    if name not in format_names():
        raise UsageError(f"There is no format called {name!r}. Choose from: {', '.join(format_names())}.")
    selection = Selection(source, cluster, _time(since, "--since"), _time(until, "--until"), gpu_only)
    is_trace = name in TRACE_FORMATS
    if not is_trace and selection != Selection():
        raise UsageError(f"{name} writes whole tables. To choose rows, use `gputrace query SQL --format csv`.")
    if selection.since and selection.until and selection.since >= selection.until:
        raise UsageError("--since must come before --until.")
    path = destination.checked(out, located, is_folder=not is_trace)
    folder = path.parent if is_trace else path
    with open_published(located) as connection, destination.workspace(folder) as staged:
        connection.execute(f"set memory_limit = '{budget.duckdb_memory}B'; set threads = {budget.threads}")
        connection.execute(f"set temp_directory = {literal(staged / '.spill')}")
        is_synthetic = holds_synthetic_data(connection)
        if is_trace:
            replay = Replay(connection, selection, is_synthetic)
            writer_of(name)(replay, staged / path.name)
            files, note = [staged / path.name], folder / f"{path.name}.{destination.NOTE_NAME}"
            rows, jobs = count_text(replay.rows, "row"), count_text(replay.jobs, "job")
            summary = [f"Wrote {rows} for {jobs}, {replay.gpu_seconds / 3600:,.1f} GPU-hours.", *replay.notes()]
        else:
            files, note = writer_of(name)(connection, staged), folder / destination.NOTE_NAME
            summary = [f"Wrote {count_text(len(files), 'file')}."]
        # SWF says it in a comment.
        for file in destination.deliver(files, staged, folder, note, needs_note=is_synthetic and name != "swf"):
            print(file)
    for line in summary + ["Note: this export holds synthetic data."] * is_synthetic:
        say(printable(line))


def _time(text: str | None, flag: str) -> datetime | None:
    return None if text is None else parse_time(text, flag)
