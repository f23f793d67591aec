"""Slurm's Fair Tree: decayed usage by association, and the fair-share factor that follows from it."""

import math
from collections.abc import Iterable
from typing import Any

import numpy as np

ROOT = 0
Association = tuple[str | None, str | None, str | None]  # account, user, and the partition where it is for one only


class FairTree:
    """Its nodes are numbered. The leaves are the associations of users."""

    def __init__(self, shares: list[dict[str, Any]], in_the_log: Iterable[Association]) -> None:
        """`shares` are rows of `marts.account_shares`. An association that they lack gets Slurm's default of 1."""
        self._parents, self._shares = [ROOT], [0.0]
        self._listed = {row["account"]: row for row in shares if row["user_id"] is None}
        self._accounts: dict[str | None, int] = {}
        self._leaves: dict[Association, int] = {}
        for name in self._listed:
            self._account(name)
        for row in (row for row in shares if row["user_id"] is not None):
            own = math.inf if row["uses_parent_shares"] else row["shares"] or 0
            self._leaves[row["account"], row["user_id"], row["virtual_cluster"]] = self._add(row["account"], own)
        listed = len(self._leaves)
        for account, user, partition in in_the_log:
            if (account, user, partition) not in self._leaves and (account, user, None) not in self._leaves:
                self._leaves[account, user, None] = self._add(account, 1)
        self.unlisted = len(self._leaves) - listed
        self.size = len(self._parents)
        self.parents, shares_of = np.array(self._parents), np.array(self._shares)
        self._follows_parent = np.isinf(shares_of)
        shares_of[self._follows_parent] = 0
        self._part = shares_of / np.maximum(np.bincount(self.parents, shares_of, self.size), 1)[self.parents]
        self._users = np.array(list(self._leaves.values()), int)
        self._paths = self._find_paths()

    def leaf(self, account: str | None, user: str | None, partition: str | None) -> int:
        return self._leaves.get((account, user, partition)) or self._leaves[account, user, None]

    def factors(self, usage: np.ndarray) -> np.ndarray:
        """From each leaf's usage, its rank among the users over their count. The least served has 1."""
        on_path = np.broadcast_to(usage[self._users], self._paths.shape)
        totals = np.bincount(self._paths.ravel(), on_path.ravel(), self.size)
        totals[ROOT] = usage.sum()
        # A level's fair share is its part of its siblings' shares over its part of their usage.
        levels = np.full(self.size, np.inf)
        np.divide(self._part * totals[self.parents], totals, out=levels, where=totals > 0)
        levels[self._part == 0] = 0
        levels[self._follows_parent] = levels[ROOT] = np.inf
        # Sorting by each level of the path in turn walks the tree, and merges the children of accounts that are tied.
        keys = levels[self._paths]
        order = np.lexsort(-keys[::-1])
        is_new = np.r_[True, (keys[:, order[1:]] != keys[:, order[:-1]]).any(axis=0)]
        places = np.maximum.accumulate(np.where(is_new, np.arange(len(order)), 0))
        factors = np.zeros(self.size)
        factors[self._users[order]] = 1 - places / len(order)
        return factors

    def _account(self, name: str | None) -> int:
        if name not in self._accounts:
            self._accounts[name] = ROOT  # for now, so that accounts which are each other's parent end the search
            row = self._listed.get(name)
            if row is None:
                self._accounts[name] = self._add_under(ROOT, 1)
            elif row["parent_account"] is not None:
                parent = self._account(row["parent_account"])
                # The children of an account with Fairshare=parent count as its parent's.
                is_skipped = row["uses_parent_shares"]
                self._accounts[name] = parent if is_skipped else self._add_under(parent, row["shares"] or 0)
        return self._accounts[name]

    def _add(self, account: str | None, shares: float) -> int:
        return self._add_under(self._account(account), shares)

    def _add_under(self, parent: int, shares: float) -> int:
        self._parents.append(parent)
        self._shares.append(shares)
        return len(self._parents) - 1

    def _find_paths(self) -> np.ndarray:
        """A column for each user, from below the root down to the user. A short path is filled up with the root."""
        paths = []
        for node in self._users.tolist():
            path = [node]
            while (node := self._parents[node]) != ROOT:
                path.append(node)
            paths.append(path[::-1])
        depth = max(map(len, paths), default=1)
        return np.array([path + [ROOT] * (depth - len(path)) for path in paths], int).reshape(-1, depth).T


class Usage:
    """Each leaf's billed seconds, of which half are forgotten in each half-life. A half-life of 0 forgets nothing."""

    def __init__(self, leaves: int, half_life_s: float, recorded: np.ndarray) -> None:
        """`recorded` has a row for each start or end outside the replay: its time, leaf and change of rate."""
        self._decay = math.log(2) / half_life_s if half_life_s else 0
        self._recorded = recorded[np.argsort(recorded[:, 0], kind="stable")]
        self._recorded_s = self._recorded[:, 0].copy()
        self._changes: list[tuple[float, int, float]] = []
        self._amounts, self._rates = np.zeros(leaves), np.zeros(leaves)
        self._time_s: float | None = None

    def change(self, time_s: float, leaf: int, rate: float) -> None:
        self._changes.append((time_s, leaf, rate))

    def at(self, time_s: float) -> np.ndarray:
        """Times must not go back."""
        due = np.searchsorted(self._recorded_s, time_s, "right")
        times_s, leaves, rates = np.r_[self._recorded[:due], np.array(self._changes).reshape(-1, 3)].T
        self._recorded, self._recorded_s, self._changes = self._recorded[due:], self._recorded_s[due:], []
        passed_s, size = 0 if self._time_s is None else time_s - self._time_s, len(self._rates)
        self._amounts = self._amounts * math.exp(-self._decay * passed_s) + self._rates * self._weight(passed_s)
        self._amounts += np.bincount(leaves.astype(int), rates * self._weight(time_s - times_s), size)
        self._rates = np.round(self._rates + np.bincount(leaves.astype(int), rates, size), 6)
        self._time_s = time_s
        return np.where(self._amounts > 1e-6, self._amounts, 0)

    def _weight(self, seconds: Any) -> Any:
        """What is remembered of the last `seconds` at a rate of 1."""
        return -np.expm1(-self._decay * seconds) / self._decay if self._decay else seconds
