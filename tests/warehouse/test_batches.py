from hypothesis import given
from hypothesis import strategies as st

from gputrace.ingest.slices import Slice
from gputrace.warehouse.batches import batches
from gputrace.warehouse.graph import Node
from gputrace.warehouse.planner import WHOLE, Change

# A log feeds the days, a total sums them, and a user's model reads the total.
CHAIN = ["log", "days", "total", "own"]
GRAPH = {
    name: Node(name, name, "table", "s", name, None, True, CHAIN[:place][-1:], "", "", [], {}, "", "", "", None, False)
    for place, name in enumerate(CHAIN)
}


@given(st.lists(st.integers(0, 20), min_size=1, max_size=8), st.integers(1, 40))
def test_each_slice_is_built_once_after_what_it_reads_and_within_the_limit(sizes, limit):
    days = [Slice("a", f"day-{day}", "day", str(day)) for day in range(len(sizes))]
    rows = {day.id: size for day, size in zip(days, sizes, strict=True)}
    stale = {
        "log": [Slice("a")],
        "days": [*days, Slice("b")],
        "total": [Slice("a"), Slice("b")],
        "own": [WHOLE],
    }
    planned = batches(GRAPH, {name: Change(own, recreate=True) for name, own in stale.items()}, rows, limit)
    order = [(name, part) for batch in planned for name, change in batch.items() for part in change.stale]
    assert sorted(order) == sorted((name, part) for name, own in stale.items() for part in own)
    assert max(order.index(("days", day)) for day in days) < order.index(("total", Slice("a")))
    assert order[-1] == ("own", WHOLE) and sum("own" in batch for batch in planned) == 1
    assert planned[0].keys() >= {"log", "days", "total"}
    for chosen in (batch["days"].stale for batch in planned if "days" in batch):
        assert len(chosen) == 1 or sum(rows[day.id] for day in chosen) <= limit
