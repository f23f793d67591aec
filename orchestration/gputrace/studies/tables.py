"""The studies with their default settings, for the Python models in models/marts/studies/.

Each study yields the rows of one cluster.
"""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np
import pyarrow as pa
from duckdb import DuckDBPyConnection, DuckDBPyRelation

from gputrace.sources import get_source
from gputrace.studies import details
from gputrace.studies.arrivals import Arrivals, clusters_with_arrivals
from gputrace.studies.demand import Demand
from gputrace.studies.forecast import FORECASTERS, Forecast
from gputrace.studies.predict import PREDICTORS, Prediction, scores
from gputrace.studies.replay.options import Options
from gputrace.studies.replay.study import Study as ReplayStudy
from gputrace.studies.replay.workload import LATER, SCORED
from gputrace.studies.sleep import DEFAULT_BUFFER, Sleep, sleep
from gputrace.warehouse.connection import fetch
from gputrace.warehouse.coverage import Coverage
from gputrace.window import Window

Study = Callable[[DuckDBPyConnection, str, str], Iterable[pa.Table]]
_CHOSEN_SOURCES = """
select distinct source from marts.jobs
where getvariable('gputrace_sources') is null or list_contains(getvariable('gputrace_sources'), source)
order by all
"""
_SUBMISSIONS = """
select job_key, submit_offset_s from marts.jobs
where source = ? and cluster = ? and submit_offset_s is not null and run_s > 0
    and (gpus > 0 or gpu_sharing in ('shard', 'mps'))
"""


def for_each_cluster(session: DuckDBPyConnection, study: Study, /, **types: str) -> DuckDBPyRelation:
    """The study's rows for the sources that are being built. `types` are its columns after `source` and `cluster`."""
    types = {"source": "varchar", "cluster": "varchar"} | types
    nulls = ", ".join(f"null::{kind} as {name}" for name, kind in types.items())
    session.execute(f"create or replace temp table study as select {nulls} where false")
    for (source,) in session.execute(_CHOSEN_SOURCES).fetchall():
        for cluster in clusters_with_arrivals(session, source):
            for rows in study(session, source, cluster):
                session.register("study_rows", rows.select(list(types)[2:]))
                session.execute("insert into study select ?, ?, * from study_rows", [source, cluster])
                session.unregister("study_rows")
    return session.sql("from study")


def job_predictions(session: DuckDBPyConnection, source: str, cluster: str) -> Iterator[pa.Table]:
    if jobs := Arrivals.read(session, source, cluster):
        is_covered = pa.array(Coverage.read(session, source, cluster).includes(jobs.submit_s))
        for name, predict in PREDICTORS.items():
            rows = details.predictions(jobs, name, predict(jobs, slice(0, len(jobs))))
            yield rows.append_column("is_covered", is_covered)


def prediction_scores(session: DuckDBPyConnection, source: str, cluster: str) -> Iterator[pa.Table]:
    jobs, coverage = Arrivals.read(session, source, cluster), Coverage.read(session, source, cluster)
    if (kept := coverage.includes(jobs.submit_s)).any():
        scored = Arrivals(source, cluster, jobs.table.filter(kept))
        for name in PREDICTORS:
            whole = _stored(session, jobs, name)
            found = scores(scored, Prediction(whole.run_s[kept], whole.is_fallback[kept]))
            yield pa.Table.from_pylist([{"predictor": name, **found, "covered_hours": coverage.count}])


def replay_summary(session: DuckDBPyConnection, source: str, cluster: str) -> Iterator[pa.Table]:
    coverage, window = Coverage.read(session, source, cluster), Window()
    if not (stretches := coverage.stretches()):
        return
    # Jobs from before the log's period start the replay where the log had them, as they do in any window.
    earlier = "select 1 from marts.jobs where source = ? and cluster = ? and submit_offset_s < ? limit 1"
    if session.execute(earlier, [source, cluster, stretches[0].since_s]).fetchall():
        window = Window(since_s=stretches[0].since_s)
    if rows := _replays(session, source, cluster, window, Options(coverage=coverage)):
        yield pa.Table.from_pylist([row | {"covered_hours": coverage.count} for row in rows])


def node_forecasts(session: DuckDBPyConnection, source: str, cluster: str) -> Iterator[pa.Table]:
    if (demand := Demand.read(session, source, cluster)) and demand.covered.any():
        whole = demand.positions(Window())
        for name, predict in FORECASTERS.items():
            forecast = predict(demand, whole)
            steps = details.steps(demand, name, sleep(demand, forecast, whole))
            yield steps.append_column("forecast_ahead_nodes", pa.array(forecast.made[demand.covered]))


def sleep_summary(session: DuckDBPyConnection, source: str, cluster: str) -> Iterator[pa.Table]:
    for name in FORECASTERS:
        if slept := _sleep(session, source, cluster, name, Window(), DEFAULT_BUFFER):
            yield pa.Table.from_pylist([{"predictor": name, "buffer_nodes": DEFAULT_BUFFER, **slept.summary()}])


def paper_results(session: DuckDBPyConnection, source: str, cluster: str) -> Iterator[pa.Table]:
    """The same studies over the periods that the Helios paper chose, to set beside its tables."""
    paper = get_source(source).paper_settings
    if paper is None:
        return
    options = Options(dict.fromkeys(("fifo", "sjf", "qssf")), cold_start=True)
    results = {row["policy"]: row for row in _replays(session, source, cluster, paper.replay, options)}
    if slept := _sleep(session, source, cluster, "trees", paper.sleep, paper.buffer):
        results["sleep"] = slept.summary()
    rows = [
        {"study": study, "measure": measure, "ours": float(value)}
        for study, result in results.items()
        for measure, value in result.items()
        if type(value) in (int, float)
    ]
    if rows:
        yield pa.Table.from_pylist(rows)


def _stored(session: DuckDBPyConnection, jobs: Arrivals, predictor: str) -> Prediction:
    found = fetch(
        session,
        "select predicted_run_s, is_fallback from marts.job_predictions where source = ? and cluster = ?"
        " and predictor = ? order by submit_offset_s, length(job_id), job_id, job_key",
        *(jobs.source, jobs.cluster, predictor),
    )
    return Prediction(np.asarray(found["predicted_run_s"]), np.asarray(found["is_fallback"]))


def _replays(
    session: DuckDBPyConnection, source: str, cluster: str, window: Window, options: Options
) -> list[dict[str, Any]]:
    def stored(jobs: Arrivals, wanted: slice) -> Prediction:
        whole = _stored(session, jobs, "trees")
        return Prediction(whole.run_s[wanted], whole.is_fallback[wanted])

    study = ReplayStudy(session, source, cluster, window, options, stored)
    if not len(study.workload(study.real).scored_submits_s):
        return []
    simulation, rows = study.simulation(study.real), []
    uncovered = _count_uncovered(study, options.coverage) if options.coverage else 0
    for name in options.policies:
        result = study.replay(simulation, name)
        more = {"sized_by": study.real.sized_by, "wait_percentiles_s": result.scores.wait_percentiles_s()}
        rows.append({"policy": name, **result.summary, **more, "uncovered_jobs": uncovered})
    return rows


def _count_uncovered(study: ReplayStudy, coverage: Coverage) -> int:
    """The GPU jobs from hours that the log does not cover, other than those that the replay starts with."""
    jobs = fetch(study.connection, _SUBMISSIONS, study.source, study.cluster)
    outside = jobs["job_key"].to_numpy()[~coverage.includes(jobs["submit_offset_s"].to_numpy())]
    workload = study.workload(study.real)
    return len(np.setdiff1d(outside, workload.numbers("job_key")[~np.isin(workload.roles, (SCORED, LATER))]))


def _sleep(
    session: DuckDBPyConnection, source: str, cluster: str, predictor: str, window: Window, buffer: int
) -> Sleep | None:
    demand = Demand.read(session, source, cluster)
    if not demand or not demand.covered[positions := demand.positions(window)].any():
        return None
    found = fetch(
        session,
        "select forecast_ahead_nodes, is_fallback from marts.node_forecasts"
        " where source = ? and cluster = ? and predictor = ? order by start_offset_s",
        *(source, cluster, predictor),
    )
    forecast = Forecast(np.full(len(demand.busy), np.nan), np.zeros(len(demand.busy), bool))
    forecast.made[demand.covered] = np.asarray(found["forecast_ahead_nodes"])
    forecast.is_fallback[demand.covered] = np.asarray(found["is_fallback"])
    return sleep(demand, forecast, positions, buffer)
