"""Reads the output of sshare, which shows the tree of accounts only by indenting them."""

import re

from gputrace.sources.slurm.saved_output import SavedOutput
from gputrace.sources.slurm.scheduler.settings import Row, check_names

ROOT = "root"
_PARENT = ("parent", str(2**31 - 1))  # the second is how Slurm stores the first
_LOST = "the row's indentation does not fit the tree of accounts, so the file was sorted, filtered or lost its spaces"


def read_shares(saved: SavedOutput) -> list[Row]:
    rows: list[Row] = []
    above: list[tuple[int, str]] = []  # the indentation and name of each account from the root to this row
    for line, fields in saved.table(("Account", "User", "RawShares"), ("Partition",)):
        account, user, shares = (fields[name].strip() for name in ("Account", "User", "RawShares"))
        indentation = len(fields["Account"]) - len(fields["Account"].lstrip())
        is_root = account.lower() == ROOT and not user
        if not (rows or is_root):
            raise saved.refusal("the first row is not the account root, so this is only a part of the tree", line)
        while above and above[-1][0] >= indentation:
            above.pop()
        parent = above[-1][1] if above else None
        if not (parent or is_root) or (user and parent != account):
            raise saved.refusal(_LOST, line)
        if not user:
            above.append((indentation, account))
        uses_parent = shares.lower() in _PARENT and not is_root
        row: Row = {"line": line, "account": account, "user": user or None, "parent_account": parent}
        row["partition"] = fields.get("Partition", "").strip() or None
        row["raw_shares"] = None if is_root or uses_parent else _count(saved, line, shares)
        rows.append(row | {"uses_parent_shares": uses_parent})
    accounts = [row for row in rows if not row["user"]]
    check_names(saved, accounts, "account", "account")
    has_empty_account = {row["account"] for row in accounts} - {row["parent_account"] for row in rows}
    if has_empty_account and len({row["user"] for row in rows if row["user"]}) < 2:
        saved.warnings.append(f"{saved.label} has the shares of one user at most. Check that sshare had --all.")
    return rows


def _count(saved: SavedOutput, line: int, text: str) -> int | None:
    if text and not re.fullmatch(r"[0-9]{1,10}(\.0)?", text):
        raise saved.refusal("RawShares is neither a whole number nor `parent`", line)
    return int(float(text)) if text else None
