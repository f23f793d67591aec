"""Turns what the log says of a job into a request of one queue's nodes, or into the reason why it cannot run there."""

from functools import cache
from typing import Any

from gputrace.studies.replay.hardware import Node
from gputrace.studies.replay.placement import Nodes
from gputrace.studies.replay.request import PER_CORE, PER_GIB, Request, split_evenly, split_over_largest

NO_QUEUE, TOO_LARGE = "with no queue that has a node", "too large for their nodes"
NO_PARTITION, NO_MODEL = "whose partition has no GPU node", "whose GPU model is not in their partition"
UNKNOWN_SHARE = "with an unknown share of a card"


class Matcher:
    def __init__(self, nodes: list[Node], *, is_pooled: bool) -> None:
        self.empty, self.is_pooled = Nodes(nodes), is_pooled
        self._pool = cache(self._find_pool)
        self._sizes = cache(self._find_sizes)

    def request(self, job: dict[str, Any]) -> Request | str:
        """`job` has `virtual_cluster` and `gpus`, and whichever of the other needs count on these nodes."""
        if not self.empty.listed:
            return NO_QUEUE
        if job["gpus"] is None:
            return UNKNOWN_SHARE
        pool = self._pool(job["virtual_cluster"], job.get("gpu_models"))
        if isinstance(pool, str):
            return pool
        gpus, count = job["gpus"], None if self.is_pooled else job.get("nodes")
        cpus = max(0, round((job.get("cpu_cores") or 0) * PER_CORE))
        memory = max(0, int((job.get("memory_gib") or 0) * PER_GIB))
        if count and count > len(self.empty.listed):
            return TOO_LARGE
        if count and self.empty.find(request := Request(split_evenly(gpus, count, cpus, memory), pool)):
            return request
        # The log has no node count, or the job's nodes were of different sizes.
        pieces = split_over_largest(gpus, self._sizes(pool), cpus, memory)
        if pieces and count in (None, len(pieces)):
            request = Request(pieces, pool, ends_on_emptiest=True)
            if self.empty.find(request):
                return request
        return TOO_LARGE

    def _find_pool(self, partition: str | None, models: str | None) -> frozenset[int] | str:
        kinds = {
            number: (kind.model or "").casefold()
            for number, kind in enumerate(self.empty.kinds)
            if partition is None or kind.partitions is None or not kind.partitions.isdisjoint(partition.split(","))
        }
        if not kinds:
            return NO_PARTITION
        if models is None:
            return frozenset(kinds)
        wanted = models.casefold().split("|")
        named = frozenset(number for number, model in kinds.items() if model in wanted)
        # Kubernetes lists a node under its card's name, and a MIG slice under that name and its profile.
        divided = frozenset(n for n, model in kinds.items() if any(name.startswith(f"{model} ") for name in wanted))
        unnamed = frozenset(number for number, model in kinds.items() if not model)
        return named or divided or unnamed or NO_MODEL

    def _find_sizes(self, pool: frozenset[int]) -> list[int]:
        return sorted((size for number in pool for size in self.empty.kinds[number].sizes), reverse=True)
