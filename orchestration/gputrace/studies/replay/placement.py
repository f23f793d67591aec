"""Where a job is put among nodes that differ, by its GPUs, CPUs and memory.

A bank is the GPUs of one model in one node, so most nodes have one. A kind is the banks that suit the same jobs.
"""

from bisect import bisect_left, insort
from collections.abc import Callable, Container, Mapping
from dataclasses import dataclass, field
from itertools import count as counter

from gputrace.studies.replay.hardware import Node
from gputrace.studies.replay.request import CARD, PER_CORE, PER_GIB, UNLIMITED, Piece, Request

Holding = tuple[int, Piece, int | None]  # a bank, what is held there, and the number of the card that is shared
Placement = list[Holding]
Suits = Callable[[int, Piece], bool]


@dataclass
class Kind:
    model: str | None
    partitions: frozenset[str] | None
    free_gpus: int = 0
    sizes: list[int] = field(default_factory=list)
    # Each bank as `free GPUs * banks + number`, sorted: by free GPUs, and the lowest number first among equals.
    ranked: list[int] = field(default_factory=list)
    shared_cards: list[tuple[int, int, int]] = field(default_factory=list)  # what is left, bank and number, sorted


@dataclass(slots=True)
class Hold:
    """A node that is kept for a waiting job. A job that would still run at `until_s` may take only what is spare."""

    until_s: float
    bank: int
    gpus: int
    cpus: int
    memory: int

    def allows(self, bank: int, piece: Piece) -> bool:
        return self._gpus_of(bank, piece) <= self.gpus and piece.cpus <= self.cpus and piece.memory <= self.memory

    def use_up(self, bank: int, piece: Piece) -> None:
        self.gpus -= self._gpus_of(bank, piece)
        self.cpus -= piece.cpus
        self.memory -= piece.memory

    def _gpus_of(self, bank: int, piece: Piece) -> int:
        return piece.gpus + (piece.share > 0) if bank == self.bank else 0


NO_HOLDS: Mapping[int, Hold] = {}


class Nodes:
    def __init__(self, nodes: list[Node], *, as_slurm: bool = False) -> None:
        """Of the nodes with room, a job takes the fullest, or with `as_slurm` the first."""
        self.listed, self.as_slurm = nodes, as_slurm
        self.cpus = [_amount(node.cpu_cores, PER_CORE) for node in nodes]  # these three are what is free
        self.memory = [_amount(node.memory_gib, PER_GIB) for node in nodes]
        self.free = [gpus for node in nodes for _, gpus in node.gpus_by_model]  # by bank
        self.node_of: list[int] = []  # by bank
        self.kind_of: list[int] = []
        self.banks_of: list[list[int]] = [[] for _ in nodes]
        self.kinds: list[Kind] = []
        self.left_on_card: dict[int, int] = {}
        self._banks, self._card_numbers = len(self.free), counter()
        numbers: dict[tuple, int] = {}
        for at, node in enumerate(nodes):
            for model, gpus in node.gpus_by_model:
                if (model, node.partitions) not in numbers:
                    numbers[model, node.partitions] = len(self.kinds)
                    self.kinds.append(Kind(model, node.partitions))
                bank, kind = len(self.node_of), self.kinds[numbers[model, node.partitions]]
                self.node_of.append(at)
                self.kind_of.append(numbers[model, node.partitions])
                self.banks_of[at].append(bank)
                kind.free_gpus += gpus
                kind.sizes.append(gpus)
                kind.ranked.append(gpus * self._banks + bank)
        for kind in self.kinds:
            kind.ranked.sort()

    def place(self, request: Request) -> Placement | None:
        """Take what the job needs, if it can be placed now."""
        found = self.find(request)
        return found and self.take(found)

    def find(
        self,
        request: Request,
        holds: Mapping[int, Hold] = NO_HOLDS,
        end_s: float = 0,
        only: Container[int] | None = None,
    ) -> Placement | None:
        """Where a job that would run until `end_s` can go now. `only` numbers the nodes that it may use."""
        if len(request.pool) == 1:  # most searches fail, and this ends most of those at once
            [only_kind], (piece, count) = request.pool, request.groups[0]
            ranked = self.kinds[only_kind].ranked
            if count > len(ranked) or ranked[-count] < piece.gpus * self._banks:
                return None
        found: Placement = []
        used: set[int] = set()

        def suits(bank: int, piece: Piece) -> bool:
            """In all but its GPUs, which the two searches below count."""
            node = self.node_of[bank]
            if self.cpus[node] < piece.cpus or self.memory[node] < piece.memory or node in used:
                return False
            if node in holds and end_s > holds[node].until_s and not holds[node].allows(bank, piece):
                return False
            return only is None or node in only

        for piece, count in request.groups:
            wants_emptiest = request.ends_on_emptiest and piece is request.least and not piece.share
            search = (piece, UNLIMITED if wants_emptiest else count, suits)
            ranks: list[int] = []
            for number in request.pool:
                ranks += self._banks_with_room(self.kinds[number], *search)
            if wants_emptiest:
                ranks.sort(key=lambda rank: (-(rank // self._banks), rank))
            elif len(request.pool) > 1:
                ranks.sort()
            banks = [rank % self._banks for rank in ranks]
            if self.as_slurm and not wants_emptiest:
                banks.sort()
            options: Placement = [(bank, piece, None) for bank in banks]
            if piece.share:
                cards = [card for number in request.pool for card in self._cards_with_room(self.kinds[number], *search)]
                options[:0] = [(bank, piece, card) for _, bank, card in sorted(cards)]
            for option in options:
                if (node := self.node_of[option[0]]) not in used:
                    used.add(node)
                    found.append(option)
                    if not (count := count - 1):
                        break
            if count:
                return None
        return found

    def take(self, found: Placement) -> Placement:
        placement = []
        for bank, piece, card in found:
            gpus, share, cpus, memory = piece
            if share:
                card = next(self._card_numbers) if card is None else card
                if card not in self.left_on_card:
                    gpus += 1
                self._change_card(bank, card, -share)
            self._change(bank, -gpus, -cpus, -memory)
            placement.append((bank, piece, card))
        return placement

    def release(self, placement: Placement) -> None:
        for bank, (gpus, share, cpus, memory), card in placement:
            if card is not None and self._change_card(bank, card, share) == CARD:
                gpus += 1
            self._change(bank, gpus, cpus, memory)

    def sparable(self, request: Request, placements: list[Placement]) -> list[bool] | None:
        """Whether each placement can stay, if the first are given up first for the request. None if it never fits."""
        for placement in placements:
            self.release(placement)
        fits = self.find(request) is not None
        stays = [True] * len(placements)
        for at in reversed(range(len(placements))):
            self.take(placements[at])
            if fits and not self.find(request):
                self.release(placements[at])
                stays[at] = False
        for placement, has_stayed in zip(placements, stays, strict=True):
            if not has_stayed:
                self.take(placement)
        return stays if fits else None

    def held(self, placement: Placement) -> list[tuple[int, int, float]]:
        """Each node of a placement, the kind of its GPUs there, and their count."""
        return [
            (self.node_of[bank], self.kind_of[bank], piece.gpus + piece.share / CARD) for bank, piece, _ in placement
        ]

    def free_gpus(self) -> list[float]:
        """By kind, with what is left of shared cards."""
        return [kind.free_gpus + sum(card[0] for card in kind.shared_cards) / CARD for kind in self.kinds]

    def banks_with_gpus(self, pool: frozenset[int], gpus: int) -> list[int]:
        """Those with at least this many free, the fullest first."""
        ranks = []
        for number in pool:
            ranked = self.kinds[number].ranked
            ranks += ranked[bisect_left(ranked, gpus * self._banks) :]
        return [rank % self._banks for rank in sorted(ranks)]

    def _banks_with_room(self, kind: Kind, piece: Piece, count: int, suits: Suits) -> list[int]:
        ranked, banks = kind.ranked, self._banks
        found: list[int] = []
        at, free, alike = bisect_left(ranked, (piece.gpus + (piece.share > 0)) * banks), 0, 0
        while at < len(ranked):
            rank, at = ranked[at], at + 1
            if suits(rank % banks, piece):
                found.append(rank)
                if not self.as_slurm and len(found) == count:
                    break
                # Of the banks with equally many free GPUs, only the first few can be chosen.
                free, alike = rank // banks, alike + 1 if rank // banks == free else 1
                if alike == count:
                    at = bisect_left(ranked, (free + 1) * banks)
        return found

    def _cards_with_room(self, kind: Kind, piece: Piece, count: int, suits: Suits) -> list[tuple[int, int, int]]:
        found: dict[int, tuple[int, int, int]] = {}
        for at in range(bisect_left(kind.shared_cards, (piece.share,)), len(kind.shared_cards)):
            bank = kind.shared_cards[at][1]
            if self.free[bank] >= piece.gpus and suits(bank, piece):
                found.setdefault(self.node_of[bank], kind.shared_cards[at])
                if len(found) == count:
                    break
        return list(found.values())

    def _change(self, bank: int, gpus: int, cpus: int, memory: int) -> None:
        node = self.node_of[bank]
        self.cpus[node] += cpus
        self.memory[node] += memory
        if gpus:
            kind, rank = self.kinds[self.kind_of[bank]], self.free[bank] * self._banks + bank
            del kind.ranked[bisect_left(kind.ranked, rank)]
            insort(kind.ranked, rank + gpus * self._banks)
            self.free[bank] += gpus
            kind.free_gpus += gpus

    def _change_card(self, bank: int, card: int, share: int) -> int:
        cards, left = self.kinds[self.kind_of[bank]].shared_cards, self.left_on_card.pop(card, CARD)
        if left < CARD:
            del cards[bisect_left(cards, (left, bank, card))]
        if (left := left + share) < CARD:
            self.left_on_card[card] = left
            insort(cards, (left, bank, card))
        return left


def _amount(value: float | None, unit: int) -> int:
    return UNLIMITED if value is None else round(value * unit)
