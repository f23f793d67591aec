import pytest

from support.homes import build_all
from support.tables import INPUTS
from support.traces import write_files


@pytest.fixture(scope="session")
def tables_home(built_once):
    def make(folder):
        build_all(folder / "home", **{source: write_files(folder / source, files) for source, files in INPUTS.items()})

    return built_once("tables", make) / "home"
