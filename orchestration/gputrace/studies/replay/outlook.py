"""When each node is expected to have room, by the time limits of the jobs that run on it."""

import math
from bisect import bisect_left, insort
from collections.abc import Container, Iterator

from gputrace.studies.replay.job import Job
from gputrace.studies.replay.placement import Holding, Nodes, Placement
from gputrace.studies.replay.request import CARD, Piece

OVERRUN_S = 60  # a job that has passed its time limit is about to be killed
Free = tuple[float, int, int, int, int]  # from this time on: whole GPUs, the most left on a shared card, CPUs, memory


class Outlook:
    def __init__(self, nodes: Nodes) -> None:
        self.nodes = nodes
        self._ends: list[tuple[float, int, list[int]]] = []  # each running job's expected end, number and banks, sorted
        self._ends_on: list[list[tuple[float, int, Holding]]] = [[] for _ in nodes.listed]  # the same by node
        self._running: dict[int, tuple[Job, Placement, float, float]] = {}  # with its start and expected end
        self._ready: list[dict[Piece, float]] = [{} for _ in nodes.free]  # remembers `ready_at`, by bank

    def add(self, job: Job, placement: Placement, start_s: float, end_s: float) -> None:
        banks = []
        for holding in placement:
            node = self.nodes.node_of[holding[0]]
            insort(self._ends_on[node], (end_s, job.number, holding))
            banks += self.nodes.banks_of[node]
        for bank in banks:
            self._ready[bank].clear()
        insort(self._ends, (end_s, job.number, banks))
        self._running[job.number] = job, placement, start_s, end_s

    def remove(self, job: Job) -> list[int]:
        """Return the nodes that it ran on."""
        _, placement, _, end_s = self._running.pop(job.number)
        key, nodes = (end_s, job.number), []
        for bank in self._ends.pop(bisect_left(self._ends, key))[2]:
            self._ready[bank].clear()
        for bank, _, _ in placement:
            nodes.append(node := self.nodes.node_of[bank])
            del self._ends_on[node][bisect_left(self._ends_on[node], key)]
        return nodes

    def extend_overdue(self, now: float) -> list[int]:
        """A job that outlives its prediction is expected to run as long again. Return the nodes of such jobs."""
        nodes = []
        while self._ends and self._ends[0][0] <= now:
            job, placement, start_s, _ = self._running[self._ends[0][1]]
            nodes += self.remove(job)
            self.add(job, placement, start_s, now + (OVERRUN_S if job.time_limit_s else max(now - start_s, 1)))
        return nodes

    def choose(
        self,
        pool: frozenset[int],
        piece: Piece,
        count: int,
        chosen: dict[int, tuple[int, Piece]],
        taken: Container[int],
    ) -> float:
        """Add to `chosen` the nodes that have room soonest. Return when the last one has, or infinity."""
        known, node_of, kind_of = self._ready, self.nodes.node_of, self.nodes.kind_of
        wanted = len(chosen) + count
        for bank in self.nodes.banks_with_gpus(pool, piece.gpus):
            node = node_of[bank]
            if node not in chosen and node not in taken and self.ready_at(bank, piece) == -math.inf:
                chosen[node] = bank, piece
                if len(chosen) == wanted:
                    return -math.inf
        for end_s, _, banks in self._ends:
            for bank in banks:
                if kind_of[bank] not in pool:
                    continue
                if (ready_s := known[bank].get(piece)) is None:
                    ready_s = self.ready_at(bank, piece)
                if ready_s <= end_s and (node := node_of[bank]) not in chosen and node not in taken:
                    chosen[node] = bank, piece
                    if len(chosen) == wanted:
                        return end_s
        return math.inf

    def ready_at(self, bank: int, piece: Piece) -> float:
        """When the bank will have room for the piece: minus infinity if it has now, and infinity if it never will."""
        known = self._ready[bank]
        if piece not in known:
            gpus, share, cpus, memory = piece
            known[piece] = math.inf
            for time_s, free_gpus, free_share, free_cpus, free_memory in self._rooms(bank):
                if free_gpus >= gpus + (share > free_share) and free_cpus >= cpus and free_memory >= memory:
                    known[piece] = time_s
                    break
        return known[piece]

    def room_at(self, bank: int, time_s: float) -> Free:
        rooms = self._rooms(bank)
        room = next(rooms)
        for later in rooms:
            if later[0] > time_s:
                break
            room = later
        return room

    def _rooms(self, bank: int) -> Iterator[Free]:
        """What is free now, and after each of the node's jobs has ended."""
        nodes, node = self.nodes, self.nodes.node_of[bank]
        gpus, cpus, memory, ends = nodes.free[bank], nodes.cpus[node], nodes.memory[node], self._ends_on[node]
        cards: dict[int, int] = {}
        if nodes.left_on_card:
            cards = {c: nodes.left_on_card[c] for _, _, (own, _, c) in ends if own == bank and c is not None}
        yield -math.inf, gpus, max(cards.values()) if cards else 0, cpus, memory
        for end_s, _, (own, (held_gpus, share, held_cpus, held_memory), card) in ends:
            cpus, memory = cpus + held_cpus, memory + held_memory
            if own == bank:
                gpus += held_gpus
                if card is not None:
                    cards[card] += share
                    if cards[card] == CARD:
                        del cards[card]
                        gpus += 1
            yield end_s, gpus, max(cards.values()) if cards else 0, cpus, memory
