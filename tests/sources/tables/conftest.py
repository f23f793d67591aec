import pytest

from gputrace.build.load import Settings
from gputrace.build.steps import Build
from gputrace.home.layout import Home
from support.homes import finish, ingest
from support.tables import INPUTS
from support.traces import write_files


@pytest.fixture(scope="session")
def tables_home(built_once):
    def make(folder):
        with Build.open(Home.locate(folder / "home"), Settings()) as opened:
            for source, files in INPUTS.items():
                ingest(opened, source, write_files(folder / source, files))
            finish(opened)

    return built_once("tables", make) / "home"
