"""Reading scontrol's nodes, and the day from which each inventory holds."""

import os
from datetime import UTC, datetime

import pytest

from gputrace.build import load
from gputrace.build.steps import Build
from gputrace.errors import GputraceError
from gputrace.home.layout import Home
from support.homes import ingest, read
from support.sacct import record, values, write_export

NODE = """NodeName={} Arch=x86_64 CoresPerSocket=8
   CPUAlloc=0 CPUTot=16 CPULoad={}
   Gres=gpu:t4:{}(S:0,1)
   OS=Linux 6.1.0 #1 SMP
   RealMemory=65536 AllocMem=0
   Reason=wrong Partitions=x Gres=gpu:9 [root@2026-01-01T00:00:00]

"""
TEXT = NODE.format("n1", 0, 2) + NODE.format("n2", 0, 4)


def read_nodes(folder, data):
    (folder / "nodes.txt").write_bytes(data)
    export = write_export(folder / "sacct.txt", record(1))
    return read(folder, "slurm", export, max_rejects=100, cluster="ours", inventory=folder / "nodes.txt")


@pytest.mark.parametrize(
    "data",
    [
        TEXT.encode(),
        TEXT.replace("\n   ", " ").replace("\n\n", "\n").encode(),
        f"Welcome to the login node\n{TEXT}".replace("\n", "\r\n").encode("utf-16"),
    ],
    ids=["as printed", "oneliner", "saved on Windows"],
)
def test_nodes_are_read_and_free_text_is_not(tmp_path, data):
    found = values(read_nodes(tmp_path, data), "node", "gres", "cpus", "real_memory", "partitions", table="inventory")
    assert found == [("n1", "gpu:t4:2(S:0,1)", 16, 65536, None), ("n2", "gpu:t4:4(S:0,1)", 16, 65536, None)]


def test_a_node_that_is_cut_short_is_rejected(tmp_path):
    result = read_nodes(tmp_path, TEXT[: TEXT.rindex("4(S")].encode())
    assert values(result, "node", table="inventory") == [("n1",)]
    assert [(reject["line"], "cut short" in reject["reason"]) for reject in result.rejects] == [(8, True)]


@pytest.mark.parametrize(
    ("text", "message"),
    [('{"nodes": []}', "no line that begins with NodeName="), ("NodeName=n[1-4] Gres=gpu:4", "as slurm.conf does")],
)
def test_another_kind_of_file_is_refused(tmp_path, text, message):
    with pytest.raises(GputraceError, match=message):
        read_nodes(tmp_path, text.encode())


def test_only_other_hardware_makes_another_inventory(tmp_path, monkeypatch):
    monkeypatch.setattr(load, "_check", lambda *arguments: None)

    def save(day, text, name="nodes.txt"):
        (tmp_path / name).write_text(text)
        os.utime(tmp_path / name, (datetime(2026, 1, day, 12, tzinfo=UTC).timestamp(),) * 2)
        return tmp_path / name

    def days(partitions):
        return [partition.facts["taken_on"] for partition in partitions if "inventory" in partition.tables]

    with Build.open(Home(tmp_path / "home"), load.Settings()) as opened:
        export = write_export(tmp_path / "sacct.txt", record(1))
        assert days(ingest(opened, "slurm", export, cluster="ours", inventory=save(2, TEXT))) == ["2026-01-02"]
        assert ingest(opened, "slurm", inventory=save(3, TEXT.replace("CPULoad=0", "CPULoad=9"))) == []
        smaller = NODE.format("n1", 0, 2)
        assert days(ingest(opened, "slurm", inventory=save(9, smaller, "nodes-2026-01-04.txt"))) == ["2026-01-04"]
        save(5, TEXT)
        assert opened.plan_refresh("slurm") == []  # the first file was only touched
        save(6, NODE.format("n3", 0, 8))
        assert days(opened.ingest("slurm", opened.plan_refresh("slurm"))) == ["2026-01-06"]
        assert days(ingest(opened, "slurm", inventory=save(7, TEXT), inventory_date="2025-06-01")) == ["2025-06-01"]
