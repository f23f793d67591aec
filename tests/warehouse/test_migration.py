"""A home of format version 1 lacks facts that later readers note. They are worked out once, from the lake."""

import shutil

import pytest

from gputrace.home.catalog import Catalog
from gputrace.home.layout import Home
from gputrace.sources import get_source
from gputrace.warehouse.migration import add_missing_facts, migrate_lake

VERSION_1_READER = "3af380489a309d977414"
NOTED = ("cluster", "groups", "array_groups", "named_array_groups", "days", "periods")


@pytest.fixture
def old_home(demo_home, tmp_path):
    """The demo's lake as version 1 would have described it, and each partition's facts of today."""
    home, catalog, facts = Home(tmp_path), Catalog.load(Home(demo_home)), {}
    for partition in catalog.partitions.values():
        folder, facts[partition.key] = demo_home / partition.folder, partition.facts
        partition.reader, partition.facts = VERSION_1_READER, {"revision": partition.facts.get("revision")}
        shutil.copytree(folder, home.root / partition.folder)
    return home, catalog, facts


def test_slurms_facts_are_those_that_its_reader_notes(old_home):
    home, catalog, facts = old_home
    migrate_lake(home, catalog)
    with_jobs = [partition for partition in catalog.of("slurm") if partition.tables.keys() & {"sacct", "nvidia_smi"}]
    assert len(with_jobs) == 3
    for partition in with_jobs:
        assert [partition.facts.get(name) for name in NOTED] == [facts[partition.key].get(name) for name in NOTED]
        assert not add_missing_facts(home, partition)


def test_a_partition_is_read_again_only_for_new_columns(old_home):
    home, catalog, _ = old_home
    migrate_lake(home, catalog)
    for partition in catalog.partitions.values():
        is_unchanged = partition.source in ("alibaba", "helios", "philly", "supercloud")
        assert get_source(partition.source).has_current_reader(partition) == is_unchanged


def test_a_damaged_export_gets_its_facts_once_it_is_restored(old_home):
    home, catalog, facts = old_home
    export = next(partition for partition in catalog.of("slurm") if "sacct" in partition.tables)
    file = home.root / export.file("sacct")
    intact = file.read_bytes()
    file.write_bytes(intact[:100])
    assert not add_missing_facts(home, export) and len(export.facts["groups"]) == 64
    file.write_bytes(intact)
    assert add_missing_facts(home, export) and export.facts["groups"] == facts[export.key]["groups"]
