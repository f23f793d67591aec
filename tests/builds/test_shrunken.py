"""A refresh keeps the lake's copy of an origin that has shrunk."""

import gzip
import shutil
from pathlib import Path

import pytest

from gputrace.build import load
from gputrace.build.steps import Build
from gputrace.home.layout import Home
from gputrace.sources import get_source
from support.homes import cli, ingest, rows
from support.traces import HELIOS_LOG, helios_folder


def at_a_line(data):
    return b"".join(data.splitlines(keepends=True)[:5])


def within_a_line(data):
    return at_a_line(data)[:-25]


def within_an_archive(data):
    return gzip.compress(data)[:300]


@pytest.fixture
def opened(tmp_path, monkeypatch):
    monkeypatch.setattr(load, "_check", lambda *arguments: None)
    with Build.open(Home(tmp_path / "home"), load.Settings()) as build:
        yield build


@pytest.mark.parametrize("cut", [at_a_line, within_a_line, within_an_archive, lambda data: b""])
@pytest.mark.parametrize(
    ("source", "pattern"),
    [("dlrm", "*.csv"), ("openb", "*pod*.csv"), ("helios", "cluster_log.csv"), ("supercloud", "slurm-log.csv")],
)
def test_a_cut_off_file_is_a_warning_and_is_read_only_once(opened, tmp_path, capsys, source, pattern, cut):
    request = get_source(source).write_sample(tmp_path / "in", 0.02)[0]
    origin = unpacked(Path(request.origin), tmp_path / "unpacked")
    ingest(opened, source, origin)
    before, file = opened.catalog().of(source), min(origin.rglob(pattern))
    file.write_bytes(cut(file.read_bytes()))
    assert opened.ingest(source, opened.plan_refresh(source)) == []
    assert opened.plan_refresh(source) == [] and opened.catalog().of(source) == before
    assert capsys.readouterr().err.count("keeping the lake's copy") == 2


def unpacked(origin, folder):
    if origin.is_dir():
        return origin
    shutil.unpack_archive(origin, folder)
    return folder


def test_only_an_explicit_load_replaces_a_trace_with_less(lean_home):
    origin = helios_folder(lean_home / "input" / "helios", "".join(HELIOS_LOG.splitlines(keepends=True)[:2]))
    count = "select count(*) from marts.jobs where source = 'helios'"
    said = cli("build", "--home", lean_home).err
    assert "cluster_log had 3 rows and now has 1" in said and "Published" not in said
    assert rows(lean_home, count) == [(3,)]
    with Build.open(Home(lean_home), load.Settings()) as opened:
        assert [partition.tables["cluster_log"].read for partition in ingest(opened, "helios", origin)] == [1]
    with Build.open(Home(lean_home), load.Settings()) as opened:
        assert opened.plan_refresh("helios") == []
