import numpy as np
import pytest

from gputrace.studies.demand import Demand
from gputrace.studies.forecast import FORECASTERS, WEEK, Forecast, persistence, seasonal
from gputrace.studies.sleep import sleep

MONDAY = 4 * 144


def demand(busy, total=30):
    return Demand("toy", True, MONDAY, np.array(busy), np.broadcast_to(total, len(busy)), np.ones(len(busy), bool))


def test_a_step_takes_its_largest_samples_and_an_empty_one_repeats_the_last():
    found = Demand.from_samples("toy", np.array([2500, 600, 1199]), np.array([1, 3, 2]), np.array([9, 7, 8]))
    assert (found.first_step, found.busy.tolist(), found.total.tolist()) == (1, [3, 3, 3, 1], [8, 8, 8, 9])


def test_the_baselines_look_three_hours_and_a_day_back():
    steps, whole = demand(range(200)), slice(0, 200)
    assert np.isnan(persistence(steps, whole).of_step[:18]).all()
    assert persistence(steps, whole).of_step[[18, 150]].tolist() == [0, 132]
    assert seasonal(steps, whole).of_step[[18, 143, 144, 150]].tolist() == [0, 125, 0, 6]


def test_nodes_sleep_after_a_fall_wake_at_once_and_then_stay_awake_for_two_hours():
    steps, whole = demand([10] * 6 + [4, 9] + [9] * 10 + [2] * 3), slice(0, 21)
    slept = sleep(steps, persistence(steps, whole), whole, buffer=1)
    assert slept.awake.tolist() == [11] * 6 + [5] + [10] * 12 + [3, 3]
    summary = slept.summary(node_watts=600)
    assert (summary["wakeups_per_day"], summary["mean_woken_nodes"]) == (144 / 21, 5)
    assert summary["saved_kwh"] == pytest.approx((21 * 30 - 197) / 10)
    rising = Forecast(steps.busy + 0.5, np.zeros(21, bool))
    assert sleep(steps, rising, whole, buffer=1).awake.tolist() == [11] * 21


def test_no_more_nodes_are_awake_than_exist_and_nothing_divides_by_zero():
    steps, whole = demand([5, 5, 0, 9], [8, 3, 0, 8]), slice(0, 4)
    slept = sleep(steps, persistence(steps, whole), whole)
    assert slept.awake.tolist() == [8, 3, 0, 8]
    assert slept.summary()["smape_pct"] is None
    assert slept.summary()["busy_after_pct"] == pytest.approx(100 * (5 / 8 + 5 / 3 + 9 / 8) / 4)


def test_trees_learn_a_daily_pattern_and_no_forecast_sees_the_future():
    busy = 15 + (10 * np.sin(np.arange(3 * WEEK) / 144 * 2 * np.pi)).astype(int)
    changed, last_week = np.where(np.arange(3 * WEEK) > 2500, 1, busy), slice(2 * WEEK + 18, 3 * WEEK)
    errors = {}
    for name, predict in FORECASTERS.items():
        one, other = (predict(demand(series), last_week) for series in (busy, changed))
        assert (one.made[:2501] == other.made[:2501]).all() and (one.made != other.made).any()
        errors[name] = sleep(demand(busy), one, last_week).summary()["smape_pct"]
    assert errors["trees"] < errors["persistence"] / 5
