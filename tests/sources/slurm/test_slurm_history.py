"""A long history is built in slices of job ids. Here the slices are made tiny."""

import shutil

import pytest

import sacct_history
from gputrace.sources.slurm import id_groups
from gputrace.sources.slurm.read import notes as read_notes
from support.homes import build, cli, marts, rows
from support.sacct import load_all, record, waiting, write_export, write_log

OURS = {"cluster": "ours"}
FIRST = [
    *(record(number, User=f"user{number % 3}") for number in range(1, 80, 5)),
    record(12, "RUNNING", end="Unknown", ElapsedRaw=600),
    record(13, "REQUEUED"),
    waiting(14),
    record(17, JobID="17_0"),
]
LATER = [
    record(12, end="2026-02-02T10:00:00"),
    record(13, day="2026-02-01"),
    record(14, "FAILED", start="2026-02-01T00:00:00", end="2026-02-01T02:00:00"),
    record(33, JobID="17_1"),  # a task whose own id is in another slice
]


def slice_finely(monkeypatch):
    monkeypatch.setattr(id_groups, "SLICED_FROM_ROWS", 10)
    for module in (id_groups, read_notes):
        monkeypatch.setattr(module, "IDS_IN_A_ROW", 10)
        monkeypatch.setattr(module, "GROUPS", 6)


def without_slices(home):
    def cells(row):
        return [cell for cell in row if cell != "all" and not str(cell).startswith("ids-")]

    return {name: sorted(map(cells, found), key=repr) for name, found in marts(home).items()}


@pytest.mark.slow
def test_late_updates_requeues_and_logs_rebuild_a_few_slices_and_equal_a_whole_build(tmp_path):
    home, logs = tmp_path / "home", tmp_path / "logs"
    write_log(logs / "17_1-gpu01.csv", ("10:00:00", 0, 0), ("10:01:00", 0, 50))
    write_log(logs / "56-gpu01.csv", ("10:00:00", 0, 0))
    with pytest.MonkeyPatch.context() as patch:
        slice_finely(patch)
        load_all(home, (write_export(tmp_path / "first.txt", *FIRST), OURS | {"gpu_logs": logs}))
        rebuilt = load_all(home, (write_export(tmp_path / "later.txt", *LATER), OURS))
        assert rebuilt["job_spans"] == [("slurm", "ids-1"), ("slurm", "ids-3")]
        assert "2 of 2" in cli("verify", "--home", home).out
    assert rows(home, "select job_id, idle_fraction from marts.idle_fractions order by 1") == [("33", 0.5), ("56", 1)]

    whole = shutil.copytree(home, tmp_path / "whole")
    (whole / "warehouse.duckdb").unlink()
    assert build(whole)["job_spans"] == [("slurm", "all")]
    assert without_slices(whole) == without_slices(home)


def test_a_generated_day_is_the_same_in_every_file(tmp_path):
    two = sacct_history.write_days(tmp_path / "two.txt", range(2), 200).read_text().splitlines()
    second = sacct_history.write_days(tmp_path / "second.txt", range(1, 2), 200).read_text().splitlines()[1:]
    assert len(second) > 200 and two[-len(second) :] == second
