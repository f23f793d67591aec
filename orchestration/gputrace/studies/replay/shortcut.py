"""What `InOrder` does on equal nodes, without an object or a call for each job. It takes two thirds of the time."""

import math
from collections.abc import Callable
from heapq import heappop, heappush
from itertools import chain

import numpy as np

from gputrace.studies.replay.equal_nodes import EqualNodes, Placement
from gputrace.studies.replay.feed import Feed, Record, counted


def run_in_order(
    nodes: EqualNodes,
    feed: Feed,
    order: np.ndarray,
    left_s: list[float],
    record: Record,
    advance: Callable[[int], None],
) -> None:
    """`order` lists the places in the feed by priority, and `left_s` has each one's run time."""
    ranks, by_rank = np.argsort(order).tolist(), order.tolist()
    numbers, requests, warm = feed.numbers, feed.requests, feed.already_running
    starts_s, ends_s, place, never = record.starts_s, record.ends_s, nodes.place, math.inf
    waiting: list[int] = []
    running: list[tuple[float, int, Placement]] = []
    times_s, arrived = chain(counted(feed.times_s, advance), [never]), 0
    arrival_s = next(times_s)
    while True:
        now = running[0][0] if running and running[0][0] < arrival_s else arrival_s
        if now == never:
            return
        while running and running[0][0] == now:
            nodes.release(heappop(running)[2])
        while arrival_s == now:
            if warm and numbers[arrived] in warm and (placement := place(requests[arrived])):
                starts_s[numbers[arrived]], ends_s[numbers[arrived]] = now, now + left_s[arrived]
                heappush(running, (now + left_s[arrived], arrived, placement))
            else:
                heappush(waiting, ranks[arrived])
            arrived, arrival_s = arrived + 1, next(times_s)
        while waiting and (placement := place(requests[job := by_rank[waiting[0]]])):
            heappop(waiting)
            starts_s[number := numbers[job]] = now
            ends_s[number] = end_s = now + left_s[job]
            heappush(running, (end_s, job, placement))
