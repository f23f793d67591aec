"""Jobs for the studies, with no warehouse behind them."""

import numpy as np
import pyarrow as pa

from gputrace.studies.arrivals import Arrivals


def arrivals(submit_s, gpus, run_s, users=None, end_s=None, virtual_clusters=None):
    count, numbers = len(submit_s), {"submit_offset_s": submit_s, "gpus": gpus, "run_s": run_s}
    numbers |= {"recorded_end_s": np.add(submit_s, run_s) if end_s is None else end_s, "wait_s": [0] * count}
    names = {"job_id": map(str, range(count)), "user_id": users, "virtual_cluster": virtual_clusters}
    columns = {name: pa.array(values, pa.float64()) for name, values in numbers.items()}
    columns |= {name: pa.array([None] * count if v is None else list(v), pa.string()) for name, v in names.items()}
    return Arrivals("toy", "toy", pa.table(columns | {"submitted_at": pa.nulls(count, pa.timestamp("us"))}))
