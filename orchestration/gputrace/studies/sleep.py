"""Putting spare nodes to sleep, and what that saves. See docs/prediction.md for the rules."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from gputrace.studies.demand import STEP_S, STEPS_A_DAY, Demand
from gputrace.studies.forecast import HORIZON, Forecast, shifted

DEFAULT_BUFFER = 5  # nodes
DEFAULT_NODE_WATTS = 800.0  # about what an idle server with eight GPUs draws
TREND_STEPS = 6
STAY_AWAKE_STEPS = 12


@dataclass(frozen=True)
class Sleep:
    """The covered steps of a window."""

    steps: np.ndarray  # their positions in the demand
    busy: np.ndarray
    total: np.ndarray
    forecast: np.ndarray
    awake: np.ndarray
    woken: np.ndarray
    is_fallback: np.ndarray

    def summary(self, node_watts: float = DEFAULT_NODE_WATTS) -> dict[str, Any]:
        has_forecast, wakeups = ~np.isnan(self.forecast), self.woken[self.woken > 0]
        forecast, busy, asleep = self.forecast[has_forecast], self.busy[has_forecast], self.total - self.awake
        return {
            "steps": len(self.busy),
            "smape_pct": 200 * _mean_ratio(abs(forecast - busy), abs(forecast) + busy) if len(busy) else None,
            "mean_asleep_nodes": float(asleep.mean()),
            "wakeups_per_day": STEPS_A_DAY * len(wakeups) / len(self.busy),
            "mean_woken_nodes": float(wakeups.mean()) if len(wakeups) else None,
            "busy_before_pct": 100 * _mean_ratio(self.busy, self.total),
            "busy_after_pct": 100 * _mean_ratio(self.busy, self.awake),
            "node_watts": node_watts,
            "saved_kwh": float(asleep.sum()) * STEP_S / 3600 * node_watts / 1000,
            "fallback_steps": int(self.is_fallback.sum()),
            "covered_hours": len(self.busy) * STEP_S / 3600,
        }


def sleep(demand: Demand, forecast: Forecast, window: slice, buffer: int = DEFAULT_BUFFER) -> Sleep:
    busy, total, made = demand.busy.tolist(), demand.total.tolist(), forecast.made.tolist()
    steps, covered = np.flatnonzero(demand.covered[window]) + window.start, demand.covered.tolist()
    counts, woken, awake, may_sleep_from = [], [], 0, 0
    for step in steps.tolist():
        if step == window.start or not covered[step - 1]:  # after a gap it starts afresh
            awake = busy[step] + buffer
        wanted = min(busy[step] + buffer, total[step])
        before = awake = min(awake, total[step])
        if awake < min(busy[step], total[step]):
            awake, may_sleep_from = wanted, step + STAY_AWAKE_STEPS
        elif step >= max(may_sleep_from, TREND_STEPS) and made[step] <= busy[step]:
            has_fallen = sum(busy[step - TREND_STEPS : step]) >= TREND_STEPS * (busy[step] + 1)
            if has_fallen and all(covered[step - TREND_STEPS : step]):
                awake = min(awake, wanted)
        counts.append(awake)
        woken.append(max(awake - before, 0))
    of_step = np.where(shifted(demand.covered, HORIZON, False), forecast.of_step, np.nan)
    known = demand.busy[steps], demand.total[steps], of_step[steps]
    return Sleep(steps, *known, np.array(counts), np.array(woken), forecast.is_fallback[steps])


def _mean_ratio(parts: np.ndarray, wholes: np.ndarray) -> float:
    """A step with nothing to divide by counts as 0."""
    return float(np.divide(parts, wholes, out=np.zeros(len(parts)), where=wholes > 0).mean())
