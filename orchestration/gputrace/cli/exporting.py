"""The command that writes data for other tools."""

from pathlib import Path
from typing import Annotated, Any

import typer

from gputrace.cli.options import HomeOption, locate
from gputrace.errors import UsageError
from gputrace.exports import FOLDER_FORMATS, TRACE_FORMATS, format_names, owner_of, writer_of
from gputrace.home.budget import DEFAULT_MEMORY, Budget
from gputrace.progress import count_text, say
from gputrace.safe_text import printable
from gputrace.window import check_load, parse_period


def _trace_option(*names: str, text: str, **limits: Any) -> Any:
    return typer.Option(*names, help=text, **limits, rich_help_panel=f"For {', '.join(TRACE_FORMATS)}")


def export(
    name: Annotated[str, typer.Argument(metavar="FORMAT", help=f"One of {', '.join(format_names())}.")],
    out: Annotated[Path, typer.Option(help="A file for a simulator's trace, else a folder.")],
    source: Annotated[str | None, typer.Option(help="Only this source. A simulator's trace is always of one.")] = None,
    cluster: Annotated[str | None, _trace_option(text="Only this cluster.")] = None,
    virtual_cluster: Annotated[str | None, _trace_option(text="Only this virtual cluster or partition.")] = None,
    since: Annotated[str | None, _trace_option(text="Only jobs submitted from this date or time on (UTC).")] = None,
    until: Annotated[str | None, _trace_option(text="Only jobs submitted before this date or time (UTC).")] = None,
    gpu_only: Annotated[bool, _trace_option("--gpu-only", text="Leave out spans that held no GPU.")] = False,
    per_job: Annotated[bool, _trace_option("--per-job", text="Join a job's attempts into one row.")] = False,
    min_run: Annotated[float | None, _trace_option(text="Leave out rows that ran for fewer seconds.", min=0)] = None,
    jobs: Annotated[int | None, _trace_option(text="Draw this many jobs at random.", min=1, max=10**12)] = None,
    seed: Annotated[int | None, _trace_option(text="The same seed draws the same jobs. The default is 0.")] = None,
    load: Annotated[float | None, _trace_option(text="Make arrivals this many times as dense.")] = None,
    memory: Annotated[str, typer.Option(help="The memory to stay within.")] = DEFAULT_MEMORY,
    home: HomeOption = None,
) -> None:
    """Write a trace for a scheduling simulator, or the marts as files. Prints the files' paths."""
    from gputrace.exports import destination
    from gputrace.exports.credits import write_licences
    from gputrace.exports.replay import Replay, Selection
    from gputrace.exports.simulators import write_record
    from gputrace.sql import literal
    from gputrace.warehouse.choice import chosen_source, holds_synthetic_data
    from gputrace.warehouse.connection import limit_memory, open_published

    name, located, budget = name.lower(), locate(home), Budget.parse(memory)
    if name not in format_names():
        raise UsageError(f"There is no format called {name!r}. Choose from: {', '.join(format_names())}.")
    window = parse_period(since, until)
    selection = Selection(source, cluster, virtual_cluster, *window, gpu_only, per_job, min_run, jobs, seed, load)
    if seed is not None and jobs is None:
        raise UsageError("--seed is for a sample. Add --jobs.")
    if load is not None:
        check_load(load)
    is_trace = name in TRACE_FORMATS
    if not is_trace and selection != Selection(source if name in FOLDER_FORMATS else None):
        raise UsageError(f"{name} writes whole tables. To choose rows, use `gputrace query SQL --format csv`.")
    path = destination.checked(out, located, is_folder=not is_trace)
    folder = path.parent if is_trace else path
    with open_published(located) as connection, destination.workspace(folder) as staged:
        limit_memory(connection, budget)
        connection.execute(f"set threads = {budget.threads}; set temp_directory = {literal(staged / '.spill')}")
        is_synthetic = holds_synthetic_data(connection)
        if is_trace:
            replay = Replay(connection, selection, is_synthetic, needs_work=name == "tiresias")
            writer_of(name)(replay, staged / path.name)
            files, note = [staged / path.name], folder / f"{path.name}.{destination.NOTE_NAME}"
            written = f"{count_text(replay.rows, 'row')} for {count_text(replay.jobs, 'job')}"
            summary, beside = [f"Wrote {written}, {replay.gpu_seconds / 3600:,.1f} GPU-hours.", *replay.notes()], []
            if name != "swf":  # SWF says all of this in its comments
                beside = [staged / f"{path.name}.options.json"]
                write_record(replay, name, beside[0])
                summary.append(f"The options are recorded in {beside[0].name}.")
            if name == "tiresias":
                from gputrace.exports.cluster_spec import write_cluster_spec

                beside.append(staged / f"{path.name}.cluster_spec.csv")
                summary.append(write_cluster_spec(replay, beside[-1]))
        else:
            only = owner_of(name) or (source and chosen_source(connection, source))
            files = writer_of(name)(connection, staged, *([] if owner_of(name) else [only]))
            beside, note = [write_licences(connection, staged, only)], folder / destination.NOTE_NAME
            summary = [f"Wrote {count_text(len(files), 'file')}, and their licences in {beside[0].name}."]
        needs_note = is_synthetic and name != "swf"
        print(*destination.deliver(files + beside, staged, folder, note, needs_note=needs_note)[: len(files)], sep="\n")
    for line in summary + ["Note: this export holds synthetic data."] * is_synthetic:
        say(printable(line))
