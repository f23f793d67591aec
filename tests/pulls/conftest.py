import pytest

from gputrace.build import load
from gputrace.build.steps import Build
from gputrace.home.layout import Home


@pytest.fixture
def opened(tmp_path, monkeypatch):
    """A build that loads into the lake without the checks, and makes no warehouse."""
    monkeypatch.setattr(load, "_check", lambda *arguments: None)
    with Build.open(Home(tmp_path / "home"), load.Settings()) as build:
        yield build
