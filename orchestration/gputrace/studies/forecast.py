"""Forecasts of the busy nodes, three hours ahead. See docs/prediction.md for the rules."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from gputrace.studies.demand import STEPS_A_DAY, Demand
from gputrace.studies.trees import clock_features, predict_by_week

HORIZON = 18  # steps
WEEK = 7 * STEPS_A_DAY
MAX_TRAINING_STEPS = 26 * WEEK


@dataclass(frozen=True)
class Forecast:
    made: np.ndarray  # at the end of each step, for the step that is HORIZON later
    is_fallback: np.ndarray  # where there was too little history, so that `persistence` stood in

    @property
    def of_step(self) -> np.ndarray:
        return shifted(self.made, HORIZON, np.nan)


def shifted(values: np.ndarray, steps: int, fill: float | np.ndarray) -> np.ndarray:
    """Each step gets the value of an earlier one, or `fill` where there is none."""
    return np.where(np.arange(len(values)) >= steps, np.roll(values, steps), fill)


def persistence(demand: Demand, wanted: slice) -> Forecast:
    return Forecast(demand.busy.astype(float), np.zeros(len(demand.busy), bool))


def seasonal(demand: Demand, wanted: slice) -> Forecast:
    busy = demand.busy.astype(float)
    earlier = shifted(np.where(demand.covered, busy, np.nan), STEPS_A_DAY - HORIZON, np.nan)
    return Forecast(np.where(np.isnan(earlier), busy, earlier), np.zeros(len(busy), bool))


def trees(demand: Demand, wanted: slice) -> Forecast:
    busy = demand.busy.astype(float)
    needed = slice(max(wanted.start - HORIZON, 0), wanted.stop)
    learnable = np.flatnonzero(demand.covered & np.roll(demand.covered, -HORIZON))

    def known_by(monday: float) -> np.ndarray | None:
        count = int(np.searchsorted(demand.start_s, monday)) - HORIZON
        known = learnable[learnable < count]
        return known[-MAX_TRAINING_STEPS:] if len(known) >= WEEK else None

    changes, later = np.full(len(busy), np.nan), np.roll(busy, -HORIZON)
    label = f"{demand.cluster}: learning demand"
    settings = {"loss": "absolute_error", "max_iter": 50, "max_leaf_nodes": 15, "min_samples_leaf": 50}
    changes[needed] = predict_by_week(
        _features(demand), later - busy, demand.start_s, needed, known_by, label, **settings
    )
    return Forecast(np.maximum(busy + np.nan_to_num(changes), 0), np.isnan(changes))


# A forecaster is given the whole series, and the positions of the steps that will be scored.
FORECASTERS: dict[str, Callable[[Demand, slice], Forecast]] = {
    "persistence": persistence,
    "seasonal": seasonal,
    "trees": trees,
}


def _features(demand: Demand) -> np.ndarray:
    busy = demand.busy
    columns = [*clock_features(demand.start_s), demand.total - busy]
    columns += [shifted(busy, lag, busy) - busy for lag in (1, 3, 6, 18, 36, STEPS_A_DAY - HORIZON, STEPS_A_DAY)]
    sums, seen = np.cumsum(busy), np.arange(1, len(busy) + 1)
    columns += [(sums - shifted(sums, n, 0)) / np.minimum(seen, n) - busy for n in (6, 36, STEPS_A_DAY, WEEK)]
    return np.column_stack(columns)
