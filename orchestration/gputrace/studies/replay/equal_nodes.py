"""Places whole GPUs on equal nodes. It gives the same result as `placement.Nodes`, and is quicker."""

from bisect import bisect_left, insort

from gputrace.studies.replay.request import Request

Placement = list[tuple[int, int]]  # node, and the GPUs held on it


class EqualNodes:
    def __init__(self, count: int, size: int) -> None:
        self.count, self.size = count, size
        # Each node as `free * count + number`, sorted: by free GPUs, and the lowest number first among equals.
        self.ranked = list(range(size * count, size * count + count))
        self.keys = list(self.ranked)  # the same by node

    def place(self, request: Request) -> Placement | None:
        """Take the GPUs, if the job can be placed now."""
        ranked, count, gpus = self.ranked, self.count, request.gpus
        if gpus <= self.size:
            index = bisect_left(ranked, gpus * count)
            if index == count:
                return None
            key = ranked.pop(index)  # as in `_take`, which is too slow to call for every job
            insort(ranked, key - gpus * count)
            self.keys[key % count] -= gpus * count
            return [(key % count, gpus)]
        whole, remainder = divmod(gpus, self.size)
        first = bisect_left(ranked, self.size * count)
        spare = count - first - whole
        if spare < 0 or (remainder and not spare and (not first or ranked[first - 1] // count < remainder)):
            return None
        # A node that is taken moves to the front, so the next wholly free one is one place further on.
        placement = [self._take(first + taken, self.size) for taken in range(whole)]
        if remainder:
            placement.append(self._take(bisect_left(ranked, ranked[-1] // count * count), remainder))
        return placement

    def release(self, placement: Placement) -> None:
        ranked, keys = self.ranked, self.keys
        for node, gpus in placement:
            key = keys[node]
            del ranked[bisect_left(ranked, key)]
            keys[node] = key = key + gpus * self.count
            insort(ranked, key)

    def held(self, placement: Placement) -> list[tuple[int, int, float]]:
        return [(node, 0, gpus) for node, gpus in placement]

    def free_gpus(self) -> list[float]:
        """The keys' sum, less that of the nodes' numbers, is the free GPUs times the count."""
        return [(sum(self.keys) - self.count * (self.count - 1) // 2) // self.count]

    def _take(self, index: int, gpus: int) -> tuple[int, int]:
        key = self.ranked.pop(index)
        node = key % self.count
        self.keys[node] -= gpus * self.count
        insort(self.ranked, self.keys[node])
        return node, gpus
