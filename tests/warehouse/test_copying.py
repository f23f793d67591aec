"""A build passes over the warehouse once, and still knows the CRC of the file that it publishes."""

import duckdb
import psutil
import pytest

from gputrace.build.load import Settings
from gputrace.build.steps import Build
from gputrace.files.hashes import crc_of
from gputrace.home.catalog import Catalog
from gputrace.home.layout import Home
from gputrace.warehouse.connection import OLD_FORMAT
from gputrace.warehouse.copying import WarehouseCopy, crc_of_blocks, crc_of_changed
from support import traces
from support.homes import build, cli, ingest

CHANGES = [
    "",
    "insert into small select range from range(300_000)",
    "update large set value = value + 1 where id % 400_000 = 0",
    "drop table large",
    "drop table large; checkpoint; create table other as select hash(-range) from range(900_000)",
]


def bytes_read():
    return psutil.Process().io_counters().read_chars


@pytest.fixture
def copied(tmp_path):
    home = Home(tmp_path)
    with duckdb.connect(home.warehouse, config=OLD_FORMAT) as connection:
        connection.execute("create table large as select range as id, hash(range) >> 1 as value from range(3_000_000)")
        connection.execute("create table small as select 1::bigint as id")
    return home, WarehouseCopy(home).move_to_draft()


@pytest.fixture
def other_helios(tmp_path):
    return traces.write_files(tmp_path / "other", {"Saturn/cluster_log.csv": traces.HELIOS_LOG})


@pytest.mark.parametrize("change", CHANGES)
def test_the_crc_of_the_changed_blocks_is_that_of_the_whole_file(copied, change):
    home, blocks = copied
    assert home.draft.read_bytes() == home.warehouse.read_bytes()
    assert crc_of_blocks(blocks) == crc_of(home.warehouse)
    with duckdb.connect(home.draft, config=OLD_FORMAT) as connection:
        connection.execute(f"{change}; checkpoint")
    assert crc_of_changed(home.draft, blocks) == crc_of_changed(home.draft, []) == crc_of(home.draft)


def test_a_small_change_is_found_without_reading_the_file_again(copied):
    home, blocks = copied
    with duckdb.connect(home.draft, config=OLD_FORMAT) as connection:
        connection.execute("insert into small values (2)")
    before = bytes_read()
    crc_of_changed(home.draft, blocks)
    assert bytes_read() - before < home.draft.stat().st_size / 10


def test_a_build_publishes_the_true_crc_without_a_pass_of_its_own(lean_home, other_helios, monkeypatch):
    hashed, open_file = [], type(lean_home).open

    def watched(path, mode="r", *arguments, **named):
        if path.suffix == ".duckdb" and mode == "rb" and not named:
            hashed.append(path)
        return open_file(path, mode, *arguments, **named)

    home = Home(lean_home)
    cli("status", "--home", lean_home)  # the home was copied, so its warehouse is read once to know it again
    with monkeypatch.context() as patch:
        patch.setattr(type(lean_home), "open", watched)
        build(lean_home, "helios", other_helios)
    assert hashed == [home.warehouse]
    assert Catalog.load(home).warehouse_crc == crc_of(home.warehouse)


def test_the_copy_starts_before_a_step_reads_and_only_if_it_has_something_to_read(lean_home, other_helios):
    with Build.open(Home.locate(lean_home), Settings(), run_id="from-the-ui") as opened:
        opened.ingest("helios", opened.plan_refresh("helios"))
        assert not opened.copies
        ingest(opened, "helios", other_helios)
        [copy] = opened.copies
        list(opened.transform())
        assert opened.copies == [copy] and not copy.path.exists()
