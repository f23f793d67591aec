"""Slurm's compact lists of node names, such as `gpu[01-02,07],login1`."""

import itertools
import math
import re

MAX_NODES = 65_536  # Slurm's own limit on a range
MAX_NAME_CHARS = 255
NO_NODES = ("none assigned", "none", "(null)", "unknown")
_HOST = r"(?:[^\s,\[\]]|\[\d{1,9}(?:-\d{1,9})?(?:,\d{1,9}(?:-\d{1,9})?)*\])+"


def expand_hostlist(text: str) -> list[str]:
    """Each name once, in order. Raises ValueError with the reason."""
    if text.casefold() in NO_NODES:
        return []
    text = re.sub(r",\s+", ",", text)
    if not re.fullmatch(f"{_HOST}(?:,{_HOST})*", text):
        raise ValueError("is not a node list such as gpu[01-02,07]")
    names: list[str] = []
    for host in re.findall(_HOST, text):
        parts = re.split(r"[\[\]]", host)  # plain text and ranges take turns
        ranges = [[_range(item) for item in part.split(",")] for part in parts[1::2]]
        if len(names) + math.prod(sum(len(numbers) for numbers, _ in group) for group in ranges) > MAX_NODES:
            raise ValueError(f"names more than {MAX_NODES:,} nodes")
        if sum(map(len, parts[::2])) + len(ranges) > MAX_NAME_CHARS:
            raise ValueError(f"has a name of more than {MAX_NAME_CHARS} characters")
        choices = [[part] for part in parts]
        choices[1::2] = [[f"{n:0{width}d}" for numbers, width in group for n in numbers] for group in ranges]
        names += map("".join, itertools.product(*choices))
    return list(dict.fromkeys(names))


def _range(item: str) -> tuple[range, int]:
    """The numbers, and how many digits each is padded to."""
    low, _, high = item.partition("-")
    if int(high or low) < int(low):
        raise ValueError("has a range that runs backwards")
    return range(int(low), int(high or low) + 1), len(low)
