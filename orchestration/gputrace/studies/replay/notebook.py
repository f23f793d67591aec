"""A replay's results as data frames, for `gputrace.simulate()`."""

from typing import Any, NamedTuple

import pandas as pd
import pyarrow as pa

from gputrace.home.layout import Home
from gputrace.studies.choice import choosing, note
from gputrace.studies.replay.command import replay_clusters
from gputrace.studies.replay.options import Options


class Replay(NamedTuple):
    summary: pd.DataFrame  # a row for each cluster and policy
    jobs: pd.DataFrame  # a row for each policy and job


def replay(home: Home, source: str | None, cluster: str | None, since: Any, until: Any, options: Options) -> Replay:
    rows, jobs = [], []
    since, until = (None if edge is None else str(edge) for edge in (since, until))
    with choosing(home, source, cluster, since, until) as choice:
        for row, scores in replay_clusters(choice, options):
            rows.append(row)
            jobs.append(scores.jobs(row["policy"], has_dates=choice.has_dates))
    if choice.is_synthetic:
        note("Note: this warehouse holds synthetic data.")
    return Replay(pd.DataFrame(rows), pa.concat_tables(jobs).to_pandas())
