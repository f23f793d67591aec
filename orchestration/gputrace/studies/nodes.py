"""Where a job is put among a queue's equal, numbered nodes."""

from bisect import bisect_left, insort

Placement = list[tuple[int, int]]  # node, and the GPUs held on it


class Nodes:
    def __init__(self, count: int, size: int) -> None:
        self.count, self.size = count, size
        self.free = [size] * count
        # Each node as `free * count + number`, sorted: by free GPUs, and the lowest number first among equals.
        self.ranked = list(range(size * count, size * count + count))

    def place(self, gpus: int) -> Placement | None:
        """Take the GPUs, if the job can be placed now."""
        ranked, count = self.ranked, self.count
        if gpus <= self.size:
            index = bisect_left(ranked, gpus * count)
            return [self._take(index, gpus)] if index < count else None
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
        ranked, count, free = self.ranked, self.count, self.free
        for node, gpus in placement:
            del ranked[bisect_left(ranked, free[node] * count + node)]
            free[node] += gpus
            insort(ranked, free[node] * count + node)

    def _take(self, index: int, gpus: int) -> tuple[int, int]:
        key = self.ranked.pop(index)
        node = key % self.count
        self.free[node] -= gpus
        insort(self.ranked, key - gpus * self.count)
        return node, gpus
