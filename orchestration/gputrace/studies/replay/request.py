"""What a job needs of the nodes, in whole numbers, so that taking and freeing leaves no rounding error."""

from collections import Counter
from typing import NamedTuple

CARD = 10**6  # a share of a card is counted in millionths
PER_CORE, PER_GIB = 1000, 1024
UNLIMITED = 1 << 60


class Piece(NamedTuple):
    """What a job holds on one node."""

    gpus: int  # whole ones
    share: int  # of one more card
    cpus: int
    memory: int


class Request:
    """Jobs that need the same share one of these, so it is compared by identity."""

    __slots__ = ("ends_on_emptiest", "gpus", "groups", "least", "least_gpus", "pool")

    def __init__(self, pieces: list[Piece], pool: frozenset[int], *, ends_on_emptiest: bool = False) -> None:
        """Each piece takes another node. `pool` numbers the kinds of GPU that will do."""
        self.groups = sorted(Counter(pieces).items(), reverse=True)  # each piece and its count, the largest first
        self.pool = pool
        self.gpus = sum(piece.gpus for piece in pieces)
        self.least = self.groups[-1][0]
        self.least_gpus = self.least.gpus
        # The Helios paper puts what is left of a large job on the emptiest node, and all else on the fullest.
        self.ends_on_emptiest = ends_on_emptiest and len(self.groups) > 1


def split_evenly(gpus: float, nodes: int, cpus: int, memory: int) -> list[Piece]:
    if gpus % 1:
        return [Piece(*divmod(max(1, round(gpus * CARD) // nodes), CARD), cpus // nodes, memory // nodes)] * nodes
    each, with_one_more = divmod(int(gpus), nodes)
    return [Piece(each + (node < with_one_more), 0, cpus // nodes, memory // nodes) for node in range(nodes)]


def split_over_largest(gpus: float, sizes: list[int], cpus: int, memory: int) -> list[Piece]:
    """Fill the largest nodes first. `sizes` are in that order, and the result is empty if they are too few."""
    pieces, whole = [], round(gpus * CARD)
    if not whole:
        return [Piece(0, 0, cpus, memory)]
    left = whole
    for size in sizes:
        part = min(left, size * CARD)
        pieces.append(Piece(*divmod(part, CARD), cpus * part // whole, memory * part // whole))
        if not (left := left - part):
            return pieces
    return []
