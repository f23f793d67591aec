"""The commands that predict and forecast. They write nothing to the home."""

from pathlib import Path
from typing import Annotated

import typer

from gputrace.cli.options import FormatOption, HomeOption, locate
from gputrace.errors import GputraceError, UsageError
from gputrace.window import Window

SourceOption = Annotated[str | None, typer.Option(help="The source, where the home holds several.")]
ClusterOption = Annotated[str | None, typer.Option(help="Only this cluster.")]
SinceOption = Annotated[
    str | None, typer.Option(help="From this date or time on (UTC), or this second of a trace with no dates.")
]
UntilOption = Annotated[str | None, typer.Option(help="Up to, but not including, this date, time or second.")]
OutOption = Annotated[Path | None, typer.Option(metavar="FILE", help="Also write every job or step as CSV.")]


def predict(
    predictor: Annotated[str, typer.Option(help="The predictors to score.")] = "recent,trees",
    source: SourceOption = None,
    cluster: ClusterOption = None,
    since: SinceOption = None,
    until: UntilOption = None,
    output_format: FormatOption = "table",
    out: OutOption = None,
    home: HomeOption = None,
) -> None:
    """Predict each job's run time from what was known at its submission, and score the predictions."""
    from gputrace.cli.study_run import Results, note_fallback
    from gputrace.studies import details
    from gputrace.studies.choice import names_in
    from gputrace.studies.predict import PREDICTORS, scores

    names, results = names_in(predictor, PREDICTORS, "--predictor"), Results(locate(home), out)
    with results.choosing(source, cluster, since, until) as choice:
        for history, wanted in choice.arrivals():
            jobs = history.part(wanted)
            for name in names:
                prediction = PREDICTORS[name](history, wanted)
                note_fallback(jobs.cluster, prediction.is_fallback, "job", "recent")
                row = {"cluster": jobs.cluster, "predictor": name, **scores(jobs, prediction)}
                results.add(row, details.predictions(jobs, name, prediction))
    results.show(output_format)


def forecast(
    predictor: Annotated[str, typer.Option(help="The forecasts to score.")] = "persistence,seasonal,trees",
    series: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="A CSV of time,busy_nodes,total_nodes, in place of the warehouse's demand."),
    ] = None,
    buffer: Annotated[int, typer.Option(min=0, max=10**6, help="Nodes to keep awake beyond the busy ones.")] = 5,
    node_watts: Annotated[float, typer.Option(help="What one node saves by sleeping.")] = 800,
    source: SourceOption = None,
    cluster: ClusterOption = None,
    since: SinceOption = None,
    until: UntilOption = None,
    output_format: FormatOption = "table",
    out: OutOption = None,
    home: HomeOption = None,
) -> None:
    """Forecast the busy nodes three hours ahead, put spare ones to sleep, and count the energy saved."""
    from gputrace.cli.study_run import Results, note_fallback
    from gputrace.progress import count_text
    from gputrace.studies import details, inputs
    from gputrace.studies.choice import names_in, note
    from gputrace.studies.demand import Demand
    from gputrace.studies.forecast import FORECASTERS
    from gputrace.studies.sleep import sleep

    names, results = names_in(predictor, FORECASTERS, "--predictor"), Results(locate(home), out)
    if not 0 <= node_watts <= 10**6:
        raise UsageError(f"--node-watts takes a number from 0 to 1,000,000, such as 800; not {node_watts:g}.")
    if series and source:
        raise UsageError("--series takes the warehouse's place. Leave out --source.")
    if series:
        window, demands = Window.parse(since, until), [inputs.read_series(series, cluster or series.name.split(".")[0])]
    else:
        with results.choosing(source, cluster, since, until) as choice:
            found = (Demand.read(choice.connection, choice.source, name) for name in choice.clusters)
            window, demands = choice.window, list(filter(None, found))
        note("Busy nodes are the GPUs held, packed perfectly onto nodes of 8. A real cluster keeps more nodes busy.")
    for demand in demands:
        wanted = demand.positions(window)
        if outside := int((~demand.covered[wanted]).sum()):
            fate = "They count, since you chose the window." if since or until else "They are left out."
            note(f"The log of {demand.cluster} does not cover {count_text(outside, 'ten-minute step')}. {fate}")
        if since or until:
            demand = demand.all_covered()
        if not demand.covered[wanted].any():
            note(f"{demand.cluster} has no step in this window.")
            continue
        for name in names:
            slept = sleep(demand, FORECASTERS[name](demand, wanted), wanted, buffer)
            note_fallback(demand.cluster, slept.is_fallback, "step", "persistence")
            row = {"cluster": demand.cluster, "predictor": name, **slept.summary(float(node_watts))}
            results.add(row, details.steps(demand, name, slept))
    if not results.rows:
        raise GputraceError("There is nothing to forecast: no jobs or demand are recorded in this window.")
    results.show(output_format)
