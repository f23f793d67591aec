"""Keeps nodes for waiting jobs. A reservation lasts for one round, which is one call of the policy's `schedule`."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

from gputrace.studies.replay.job import Job
from gputrace.studies.replay.outlook import Outlook
from gputrace.studies.replay.placement import Hold, Nodes, Placement
from gputrace.studies.replay.request import Piece, Request


@dataclass(eq=False, slots=True)
class Reservation:
    request: Request
    until_s: float
    holds: dict[int, Hold]  # by node
    behind: list["Reservation"]  # those of its round that came first and compete for its nodes


@dataclass(slots=True)
class Room:
    """The most that any one of some nodes has free. A job that this does not admit fits on none of them."""

    gpus: int
    gpus_for_a_while: int  # on a reserved node, for a job that ends within `while_s`
    while_s: float
    cpus: int
    memory: int
    gpus_in_pool: int

    def admitted(self, jobs: Iterable[Job]) -> list[Job]:
        gpus, cpus, memory, in_pool = self.gpus, self.cpus, self.memory, self.gpus_in_pool
        return [
            job
            for job in jobs
            if (request := job.request).gpus <= in_pool
            and (
                request.least_gpus <= gpus
                or (request.least_gpus <= self.gpus_for_a_while and job.estimate_left_s <= self.while_s)
            )
            and request.least.cpus <= cpus
            and request.least.memory <= memory
        ]


class Reservations:
    def __init__(self, nodes: Nodes, fewest_gpus: int) -> None:
        """No job of the replay needs fewer whole GPUs on a node than `fewest_gpus`."""
        self.fewest_gpus = fewest_gpus
        self.nodes, self.outlook = nodes, Outlook(nodes)
        self.holds: dict[int, Hold] = {}  # of all this round's reservations
        self._made: list[Reservation] = []
        self._earlier: list[Reservation] = []  # the last round's, unless they have been renewed
        self._changed: set[int] = set()  # the nodes on which a job has stopped or overrun since the last round
        self._preempted_on: set[int] = set()

    def begin_round(self, now: float) -> None:
        self._changed.update(self.outlook.extend_overdue(now))

    def end_round(self) -> None:
        self._earlier, self._made, self.holds = self._made, [], {}
        self._changed, self._preempted_on = self._preempted_on, set()

    def started(self, job: Job, placement: Placement, start_s: float, end_s: float) -> None:
        self.outlook.add(job, placement, start_s, end_s)
        for bank, piece, _ in placement:
            node = self.nodes.node_of[bank]
            if (hold := self.holds.get(node)) and end_s > hold.until_s:
                hold.use_up(bank, piece)
            for earlier in self._earlier:
                if node in earlier.holds:
                    earlier.until_s = -math.inf  # so that it is not renewed

    def ended(self, job: Job) -> None:
        self._changed.update(self.outlook.remove(job))

    def preempted(self, job: Job) -> None:
        """Some jobs may have been tried before this, so the room counts as new in the next round too."""
        nodes = self.outlook.remove(job)
        self._changed.update(nodes)
        self._preempted_on.update(nodes)

    def reserve(self, request: Request, now: float) -> float | None:
        """Keep the nodes that will have room soonest, and return when. None if others' reservations leave too few."""
        behind = (
            [other for other in self._made if not other.request.pool.isdisjoint(request.pool)] if self._made else []
        )
        for reservation in self._earlier:
            if reservation.request is request and reservation.behind == behind and self._stands(reservation, now):
                self._earlier.remove(reservation)
                break
        else:
            if not (new := self._work_out(request, behind, now)):
                return None
            reservation = new
        self._made.append(reservation)
        self.holds |= reservation.holds
        return reservation.until_s

    def new_room(self, pool: frozenset[int], now: float) -> Room | None:
        """A job that could not start in the last round can start now only on a node that has gained room since."""
        nodes, holds, gained = self.nodes, self.holds, self._changed
        for earlier in self._earlier:
            gained = gained.union([node for node, old in earlier.holds.items() if _allows_more(holds.get(node), old)])
        gpus = cpus = memory = held_gpus = -1
        while_s = 0.0
        for node in gained:
            for bank in nodes.banks_of[node]:
                if nodes.kind_of[bank] in pool and (free := nodes.free[bank]) >= self.fewest_gpus:
                    cpus, memory = max(cpus, nodes.cpus[node]), max(memory, nodes.memory[node])
                    hold = holds.get(node)
                    gpus = max(gpus, min(free, hold.gpus) if hold and hold.bank == bank else free)
                    if hold:
                        held_gpus, while_s = max(held_gpus, free), max(while_s, hold.until_s - now)
        if gpus < 0:
            return None
        return Room(gpus, held_gpus, while_s, cpus, memory, sum([nodes.kinds[kind].free_gpus for kind in pool]))

    def _stands(self, reservation: Reservation, now: float) -> bool:
        """Whether the last round's answer still holds. It mostly does, and working it out is the slow part."""
        nodes, request = self.nodes, reservation.request
        if reservation.until_s <= now or not self.holds.keys().isdisjoint(reservation.holds):
            return False
        for node in self._changed:
            if node in reservation.holds:
                return False
            for bank in nodes.banks_of[node]:
                if (
                    nodes.kind_of[bank] in request.pool
                    and self.outlook.ready_at(bank, request.least) <= reservation.until_s
                ):
                    return False
        return True

    def _work_out(self, request: Request, behind: list[Reservation], now: float) -> Reservation | None:
        chosen: dict[int, tuple[int, Piece]] = {}  # by node
        until_s, holds = now, {}
        for piece, count in request.groups:
            until_s = max(until_s, self.outlook.choose(request.pool, piece, count, chosen, self.holds))
            if until_s == math.inf:
                return None
        for node, (bank, piece) in chosen.items():
            if self.nodes.as_slurm:  # Slurm keeps whole nodes
                holds[node] = Hold(until_s, bank, 0, 0, 0)
                continue
            _, gpus, _, cpus, memory = self.outlook.room_at(bank, until_s)
            gpus = max(0, gpus - piece.gpus - (piece.share > 0))
            holds[node] = Hold(until_s, bank, gpus, cpus - piece.cpus, memory - piece.memory)
        return Reservation(request, until_s, holds, behind)


def _allows_more(new: Hold | None, old: Hold) -> bool:
    if new is None or new.bank != old.bank or new.until_s > old.until_s:
        return True
    return new.gpus > old.gpus or new.cpus > old.cpus or new.memory > old.memory
