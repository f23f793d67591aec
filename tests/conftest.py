import gc
import os
import shutil

import filelock
import pytest
from hypothesis import settings

from gputrace.files import remote
from gputrace.project import project_root
from support import traces
from support.homes import build, cli

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.register_profile("long", settings.get_profile("seeded"), max_examples=1000)
settings.load_profile("seeded")
gc.set_threshold(200_000, 50, 100)


@pytest.fixture(autouse=True)
def isolated(monkeypatch, tmp_path):
    monkeypatch.setenv("GPUTRACE_HOME", str(tmp_path / "default-home"))
    monkeypatch.delenv("GPUTRACE_DEBUG", raising=False)
    monkeypatch.setattr(remote, "FIRST_PAUSE_S", 0.001)


@pytest.fixture(scope="session")
def built_once(tmp_path_factory):
    """`built_once(name, make)` is a folder that `make(folder)` fills once for all workers. Copy it to change it."""
    base = tmp_path_factory.getbasetemp()
    shared = base.parent if os.environ.get("PYTEST_XDIST_WORKER") else base

    def get(name, make):
        folder, done = shared / f"once-{name}", shared / f"once-{name}.done"
        with filelock.FileLock(shared / f"once-{name}.lock"):
            if not done.exists():
                shutil.rmtree(folder, ignore_errors=True)
                folder.mkdir()
                make(folder)
                done.touch()
        return folder

    return get


@pytest.fixture(scope="session")
def demo_home(built_once):
    """Every source's synthetic data, built by `gputrace demo`."""
    return built_once("demo", lambda folder: cli("demo", "--all", "--home", folder))


@pytest.fixture
def own_project(tmp_path, monkeypatch):
    """A copy of the models and suites, for a test to edit."""
    project = tmp_path / "project"
    for folder in ("dbt_project", "models", "expectations"):
        shutil.copytree(project_root() / folder, project / folder)
    monkeypatch.setenv("GPUTRACE_PROJECT", str(project))
    monkeypatch.setenv("GPUTRACE_CACHE", str(tmp_path / "cache"))
    return project


@pytest.fixture(scope="session")
def tiny_home(built_once):
    """The inputs of support/traces.py, built. They lie inside the home, so that a copy has its own."""

    def make(home):
        build(home, "helios", traces.helios_folder(home / "input" / "helios"))
        build(home, "philly", traces.write_files(home / "input" / "philly", traces.PHILLY_FILES))

    return built_once("tiny", make)


@pytest.fixture
def home(tiny_home, tmp_path):
    """A copy of `tiny_home` to change."""
    return shutil.copytree(tiny_home, tmp_path / "it's a, {{home}} [1]")
