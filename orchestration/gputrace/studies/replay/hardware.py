"""The nodes that a cluster's jobs are replayed on, and the changes that a what-if makes to them."""

import math
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from decimal import ROUND_HALF_UP, Decimal
from typing import Literal

from gputrace.errors import UsageError
from gputrace.progress import count_text

MAX_NODES = 1_000_000
OTHERS = "*"  # the queue of every virtual cluster that has none of its own
Basis = Literal["file", "quotas", "inventory", "capacity", "peak"]


@dataclass(frozen=True)
class Node:
    """A node with GPUs. What the inventory does not say is None, and then limits no job."""

    name: str = field(compare=False)
    gpus_by_model: tuple[tuple[str | None, int], ...]
    cpu_cores: float | None = None
    memory_gib: float | None = None
    partitions: frozenset[str] | None = None

    @property
    def gpus(self) -> int:
        return sum(count for _, count in self.gpus_by_model)

    @property
    def likeness(self) -> tuple:
        """Equal for nodes that are alike. Memory counts only roughly, since it differs a little between twins."""
        memory = round(2 * math.log2(self.memory_gib)) if self.memory_gib else None
        return self.gpus_by_model, self.cpu_cores, memory, self.partitions

    def __str__(self) -> str:
        return " and ".join(
            f"{count} {model}" if model else count_text(count, "GPU") for model, count in self.gpus_by_model
        )


@dataclass(frozen=True)
class Hardware:
    queues: dict[str, list[Node]]  # by virtual cluster. Queues lend each other nothing, and real nodes are all in one
    basis: Basis
    sized_by: str  # it completes "The nodes are from ..."
    has_real_nodes: bool = False  # if not, each queue's nodes are equal and only GPUs count

    @classmethod
    def of_equal_nodes(cls, shapes: Mapping[str, tuple[int, int]], basis: Basis, sized_by: str) -> "Hardware":
        """`shapes` gives each queue's nodes and the GPUs of each. A queue of no nodes holds no job."""
        if any(count > MAX_NODES for count, _ in shapes.values()):
            raise _too_many_nodes()
        return cls(
            {name: [Node("", ((None, size),))] * count for name, (count, size) in shapes.items()}, basis, sized_by
        )

    @classmethod
    def of_real_nodes(cls, nodes: list[Node], basis: Basis, sized_by: str) -> "Hardware":
        """Where nodes have partitions, one that is in none runs no job."""
        in_partitions = [node for node in nodes if node.partitions]
        if 0 < len(in_partitions) < len(nodes):
            sized_by += f", less {count_text(len(nodes) - len(in_partitions), 'node')} in no partition"
            nodes = in_partitions
        return cls({OTHERS: nodes}, basis, sized_by, has_real_nodes=True)

    @property
    def nodes(self) -> list[Node]:
        return [node for nodes in self.queues.values() for node in nodes]

    @property
    def gpus(self) -> int:
        return sum(node.gpus for node in self.nodes)

    def has_same_nodes(self, other: "Hardware") -> bool:
        def counted(hardware: Hardware) -> Counter:
            return Counter((name, node) for name, nodes in hardware.queues.items() for node in nodes)

        return counted(self) == counted(other)

    def scaled(self, scale: float) -> "Hardware":
        """Multiply the count of each kind of node, to the nearest and to at least one."""
        if scale == 1:
            return self
        queues = {}
        for name, nodes in self.queues.items():
            for kind in kinds_of(nodes):
                wanted = max(1, int((Decimal(str(scale)) * len(kind)).to_integral_value(ROUND_HALF_UP)))
                nodes = _changed(nodes, kind[0], wanted - len(kind))
            queues[name] = nodes
        return replace(self, queues=queues, sized_by=f"{self.sized_by}, times {scale:g}")

    def with_added(self, like: str, count: int) -> "Hardware":
        """Add nodes like the one with this name, or to the queue with this name. A negative count removes them."""
        queue = OTHERS if self.has_real_nodes else like
        nodes = self.queues.get(queue, [])
        model = next((node for node in nodes if node.name == like or not self.has_real_nodes), None)
        if model is None:
            raise UsageError(f"--add-nodes does not know {like!r}. {self._choices()}")
        present = sum(node.likeness == model.likeness for node in nodes)
        if present + count < 0:
            raise UsageError(f"--add-nodes cannot remove {-count:,} like {like}: there are only {present:,}.")
        change = f"{abs(count):,} {'fewer' if count < 0 else 'more'} {'like' if self.has_real_nodes else 'in'} {like}"
        queues = self.queues | {queue: _changed(nodes, model, count)}
        return replace(self, queues=queues, sized_by=f"{self.sized_by}, with {change}")

    def _choices(self) -> str:
        if self.has_real_nodes:
            examples = ", ".join(f"{kind[0].name} ({kind[0]})" for kind in kinds_of(self.nodes)[:8])
            return f"Name a node with GPUs, such as {examples}."
        names = ", ".join(sorted(name for name, nodes in self.queues.items() if nodes)) or "none"
        return f"With no inventory it takes a queue's name. The queues are: {names}."

    def __str__(self) -> str:
        size = f"{count_text(len(self.nodes), 'node')} and {count_text(self.gpus, 'GPU')}, from {self.sized_by}"
        if self.has_real_nodes:
            return size
        return f"{count_text(sum(map(bool, self.queues.values())), 'queue')} with {size}"


def kinds_of(nodes: list[Node]) -> list[list[Node]]:
    """The nodes that are alike, with the kind that has the most GPUs in all first."""
    kinds: dict[tuple, list[Node]] = {}
    for node in nodes:
        kinds.setdefault(node.likeness, []).append(node)
    return sorted(kinds.values(), key=lambda kind: -len(kind) * kind[0].gpus)


def pooled(nodes: list[Node]) -> list[Node]:
    """Merge the nodes with the same partitions and GPU models into one, so that no GPU is lost to fragmentation."""
    groups: dict[tuple, list[Node]] = {}
    for node in nodes:
        groups.setdefault((node.partitions, tuple(model for model, _ in node.gpus_by_model)), []).append(node)
    merged: list[Node] = []
    for (partitions, models), own in groups.items():
        gpus = tuple((model, sum(node.gpus_by_model[at][1] for node in own)) for at, model in enumerate(models))
        cpu_cores, memory_gib = _sum([node.cpu_cores for node in own]), _sum([node.memory_gib for node in own])
        merged.append(Node(f"pool-{len(merged) + 1}", gpus, cpu_cores, memory_gib, partitions))
    return merged


def _sum(amounts: list[float | None]) -> float | None:
    return None if None in amounts else sum(filter(None, amounts))


def _changed(nodes: list[Node], like: Node, count: int) -> list[Node]:
    if len(nodes) + count > MAX_NODES:
        raise _too_many_nodes()
    if count >= 0:
        if not like.name:
            return nodes + [like] * count
        return nodes + [replace(like, name=f"{like.name}+{len(nodes) + number}") for number in range(count)]
    likeness = like.likeness
    alike = [at for at, node in enumerate(nodes) if node.likeness == likeness]
    removed = set(sorted(alike, key=lambda at: nodes[at] is like)[count:])  # the one that was named, and the last
    return [node for at, node in enumerate(nodes) if at not in removed]


def _too_many_nodes() -> UsageError:
    return UsageError(f"A queue can have at most {MAX_NODES:,} nodes. Check --nodes, --gpus-scale and --add-nodes.")
