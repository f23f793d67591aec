"""Asks sreport for each account's GPU time, as Slurm itself counts it."""

import re
import tempfile
from collections import defaultdict
from datetime import datetime
from typing import NamedTuple

from gputrace.errors import GputraceError
from gputrace.ingest.text.decoding import MARK_BAD_BYTES
from gputrace.sources.slurm.clients import Clients

REPORT = ("--parsable2", "-t", "Seconds", "--tres=gres/gpu", "cluster", "AccountUtilizationByUser")
SECONDS_IN = {"Seconds": 1, "Minutes": 60, "Hours": 3600}


class Usage(NamedTuple):
    gpu_seconds: float = 0
    rounding_s: float = 0  # how far sreport's own rounding can have moved it


def usage_by_account(clients: Clients, cluster: str, since: datetime, until: datetime) -> dict[str, Usage]:
    period = [f"cluster={cluster}", f"start={since:%Y-%m-%dT%H:%M:%S}", f"end={until:%Y-%m-%dT%H:%M:%S}"]
    with tempfile.TemporaryFile() as output:
        clients.run("sreport", [*REPORT, *period], output)
        output.seek(0)
        return parse_report(output.read().decode(errors=MARK_BAD_BYTES))


def parse_report(text: str) -> dict[str, Usage]:
    """An account's own row includes the accounts below it, so its users' rows are added up instead."""
    unit = re.search(rf"Usage reported in .*({'|'.join(SECONDS_IN)})", text)
    header, *rows = [line.split("|") for line in text.splitlines() if "|" in line] or [[]]
    if not unit or not {"Account", "Login", "Used"} <= set(header):
        raise GputraceError(f"sreport printed no table of accounts: {' '.join(text.split())[:300]}")
    found: dict[str, Usage] = defaultdict(Usage)
    unit_s = SECONDS_IN[unit[1]]
    for fields in rows:
        # Only a user's proper name, in the middle, can hold a bar.
        row = dict(zip(header[:3] + header[-2:], fields[:3] + fields[-2:], strict=False))
        if not row.get("Used", "").isdigit():
            raise GputraceError(f"sreport printed a line that is no account's usage: {'|'.join(fields)[:300]}")
        if row["Login"] and row.get("TRES Name", "gres/gpu") == "gres/gpu":
            before = found[account := row["Account"].strip()]
            found[account] = Usage(before.gpu_seconds + int(row["Used"]) * unit_s, before.rounding_s + unit_s / 2)
    return dict(found)
