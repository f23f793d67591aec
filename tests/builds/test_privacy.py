"""File modes, and homes whose path has signs that libraries take for a pattern."""

import os
import shutil
import stat

import pytest

from support.homes import build, cli, report, rows
from support.runs import instance_of
from support.sacct import record, write_export
from support.traces import HELIOS_LOG, helios_folder


@pytest.fixture(autouse=True)
def usual_umask():
    before = os.umask(0o022)
    yield
    os.umask(before)


def modes(folder):
    return {path: stat.S_IMODE(path.stat().st_mode) for path in folder.rglob("*") if path.is_file()}


@pytest.mark.slow
def test_all_that_is_made_from_a_private_export_is_private_whatever_the_home_is_called(tmp_path):
    home, sibling = tmp_path / "homes" / "a?b*[1] $HOME", tmp_path / "homes" / "axb1 $HOME"
    export = write_export(tmp_path / "sacct.txt", record(1, "CANCELLED by 424242"))
    export.chmod(0o600)
    cli("build", "slurm", "--from", export, "--cluster", "ours", "--home", home)
    shutil.copytree(home / "lake", sibling / "lake")  # a pattern would match both
    report(home)
    cli("export", "csv", "--out", tmp_path / "out", "--home", home)
    made = modes(home) | modes(tmp_path / "out")
    assert [path for path, mode in made.items() if mode & 0o077 and path.stat().st_size] == []
    assert home / "data_docs" / "index.html" in made
    assert rows(home, "select count(*) from raw.slurm__sacct") == [(1,)]
    assert sorted(home.parent.iterdir()) == [home, sibling]
    assert not any(b"by 424242" in path.read_bytes() for path in modes(home / "dagster"))
    with instance_of(home) as instance:
        assert len(instance.get_runs()) == 1 and not instance.telemetry_enabled


def test_a_build_never_widens_a_mode(lean_home):
    narrowed = [
        lean_home / "catalog.json",
        lean_home / "last_build.json",
        *lean_home.glob("lake/helios/*/*/cluster_log.parquet"),
    ]
    for path in narrowed:
        path.chmod(0o600)
    (lean_home / "warehouse.duckdb").chmod(0o640)
    helios_folder(lean_home / "input" / "helios", HELIOS_LOG.replace("ann", "eve"))
    build(lean_home)
    after = modes(lean_home)
    (log,) = lean_home.glob("lake/helios/*/*/cluster_log.parquet")
    assert log not in narrowed and [after[path] for path in (*narrowed[:2], log)] == [0o600] * 3
    assert after[lean_home / "warehouse.duckdb"] == 0o640
