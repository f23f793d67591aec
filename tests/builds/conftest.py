import shutil

import pytest

from support.homes import build
from support.sacct import record, write_export


@pytest.fixture
def two_exports(built_once, lean_project):
    """A lean home with the jobs 1 and 2, whose origins are gone, and two of its files from before the second job."""

    def make(folder):
        build(folder / "home", "slurm", write_export(folder / "first.txt", record(1)), cluster="ours")
        for name in ("catalog.json", "warehouse.duckdb"):
            shutil.copy(folder / "home" / name, folder / name)
        build(folder / "home", "slurm", write_export(folder / "second.txt", record(2)), cluster="ours")
        for name in ("first.txt", "second.txt"):
            (folder / name).unlink()

    return built_once("two-exports", make)


@pytest.fixture
def site(two_exports, tmp_path):
    return shutil.copytree(two_exports / "home", tmp_path / "site")
