"""A study's rows for each job or step, as `--out` and the marts have them."""

from typing import Any

import numpy as np
import pyarrow as pa

from gputrace.studies.arrivals import Arrivals
from gputrace.studies.demand import Demand
from gputrace.studies.predict import Prediction
from gputrace.studies.sleep import Sleep


def predictions(jobs: Arrivals, predictor: str, prediction: Prediction) -> pa.Table:
    columns = {name: jobs.table[name] for name in ("job_key", "job_id", "submitted_at", "gpus", "run_s")}
    more = {"submit_offset_s": jobs.submit_s, "is_fallback": prediction.is_fallback}
    return filled_table(len(jobs), predictor=predictor, **columns, predicted_run_s=prediction.run_s, **more)


def steps(demand: Demand, predictor: str, sleep: Sleep) -> pa.Table:
    return filled_table(
        len(sleep.busy),
        cluster=demand.cluster,
        predictor=predictor,
        step_start=timestamps(demand.start_s[sleep.steps], demand.has_dates),
        busy_nodes=sleep.busy,
        total_nodes=sleep.total,
        forecast_nodes=pa.array(sleep.forecast, mask=np.isnan(sleep.forecast)),
        awake_nodes=sleep.awake,
        start_offset_s=demand.start_s[sleep.steps],
        woken_nodes=sleep.woken,
        is_fallback=sleep.is_fallback,
    )


def filled_table(rows: int, **columns: Any) -> pa.Table:
    """A text fills its column."""
    return pa.table({name: pa.repeat(v, rows) if isinstance(v, str) else v for name, v in columns.items()})


def timestamps(seconds: np.ndarray, has_dates: bool) -> pa.Array:
    kind = pa.timestamp("us")
    return pa.array(np.rint(seconds * 1e6).astype(np.int64), kind) if has_dates else pa.nulls(len(seconds), kind)
