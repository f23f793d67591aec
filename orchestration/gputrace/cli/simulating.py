"""The command that replays a cluster's jobs. It writes nothing to the home."""

import sys
from contextlib import redirect_stdout
from itertools import groupby
from pathlib import Path
from typing import Annotated, Any

import typer

from gputrace.cli.options import FormatOption, HomeOption, locate
from gputrace.cli.studying import ClusterOption, OutOption, SinceOption, SourceOption, UntilOption

POLICY_HELP = (
    "The policies to replay: backfill, fairshare, greedy, las, recorded, those of the default, or your own as "
    "FILE.py:NAME."
)
# The rows of the table for people. What says how far to trust the waits comes before them.
FIRST_ROWS = (
    *("jobs", "warm_jobs", "left_out", "never_started", "gpu_hours", "left_out_gpu_hours", "baseline_gpus", "gpus"),
    *("baseline_wait_rank_correlation", "wait_rank_correlation"),
    *("recorded_mean_wait_s", "baseline_mean_wait_s", "mean_wait_s", "median_wait_s"),
    *("recorded_p99_wait_s", "baseline_p99_wait_s", "p99_wait_s"),
    *("queued_jobs", "mean_completion_s", "mean_slowdown", "p99_slowdown", "user_fairness", "utilisation_pct"),
)


def _what_if(text: str, **more: Any) -> Any:
    return typer.Option(help=text, rich_help_panel="The nodes, and what-ifs", **more)


def simulate(
    policy: Annotated[str | None, typer.Option(help=POLICY_HELP, show_default="fifo,sjf,srtf,smallest,qssf")] = None,
    predictor: Annotated[
        str | None,
        typer.Option(help="Predicts run times for qssf, and for jobs with no time limit.", show_default="trees"),
    ] = None,
    estimates: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Your own predictions: a CSV of job_id,predicted_run_s.")
    ] = None,
    placement: Annotated[
        str, typer.Option(metavar="packed|pooled", help="pooled ignores the borders between nodes.")
    ] = "packed",
    preemption_cost: Annotated[
        float, typer.Option(metavar="SECONDS", help="How long a preempted job takes to resume.")
    ] = 0,
    cold_start: Annotated[
        bool, typer.Option("--cold-start", help="Start empty, without the jobs that were running or waiting.")
    ] = False,
    add_nodes: Annotated[
        list[str] | None, _what_if("Add nodes like one of yours: a01=2. With a01=-2, remove them.", metavar="LIKE=N")
    ] = None,
    inventory: Annotated[Path | None, _what_if("The saved output of `scontrol show nodes`.", metavar="FILE")] = None,
    nodes: Annotated[
        Path | None,
        _what_if(
            "Queues of equal nodes: a CSV of virtual_cluster,nodes,gpus_per_node. * takes the rest.", metavar="FILE"
        ),
    ] = None,
    gpus_scale: Annotated[float, _what_if("Multiplies the nodes: 0.9 is a tenth fewer.")] = 1,
    load: Annotated[float, _what_if("Make arrivals this many times as dense.")] = 1,
    source: SourceOption = None,
    cluster: ClusterOption = None,
    since: SinceOption = None,
    until: UntilOption = None,
    output_format: FormatOption = "table",
    out: OutOption = None,
    home: HomeOption = None,
) -> None:
    """Replay the jobs under a scheduling policy, or on more or fewer nodes, and compare with the recorded waits."""
    from gputrace.cli.study_run import Results
    from gputrace.studies.replay.command import replay_clusters
    from gputrace.studies.replay.options import Options

    results = Results(locate(home), out)
    with redirect_stdout(sys.stderr):  # what a user's policy prints is no result
        options = Options.checked(
            policy=policy,
            predictor=predictor,
            estimates=estimates,
            nodes=nodes,
            inventory=inventory,
            gpus_scale=gpus_scale,
            add_nodes=add_nodes,
            placement=placement,
            preemption_cost=preemption_cost,
            load=load,
            cold_start=cold_start,
        )
        with results.choosing(source, cluster, since, until) as choice:
            for row, scores in replay_clusters(choice, options):
                results.add(row, scores.jobs(row["policy"], has_dates=choice.has_dates) if out else None)
    results.show(output_format, _print_by_policy)


def _print_by_policy(names: list[str], rows: list[list[Any]]) -> None:
    """There are too many measures to stand side by side, so each cluster gets a table with a column for each policy."""
    from gputrace.cli.output import print_text_table

    measures = [*FIRST_ROWS, *(name for name in names[2:] if name not in FIRST_ROWS)]
    summaries = [dict(zip(names, row, strict=True)) for row in rows]
    for number, (cluster, group) in enumerate(groupby(summaries, lambda summary: summary["cluster"])):
        own = list(group)
        shown = [name for name in measures if own[0]["baseline_gpus"] is not None or not name.startswith("baseline_")]
        if number:
            print()
        lines = [[name, *(_cell(summary[name]) for summary in own)] for name in shown]
        print_text_table([cluster, *(summary["policy"] for summary in own)], lines, text_columns=1)


def _cell(value: Any) -> str:
    if value is None:
        return "NULL"
    return str(value) if isinstance(value, str | bool) else f"{value:,}"
