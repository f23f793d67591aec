import gc
import os
import shutil

import filelock
import pytest
from hypothesis import settings

from gputrace.files import remote
from gputrace.home.layout import Home
from gputrace.warehouse.dbt import manifest_json
from gputrace.warehouse.project import Project
from support import projects, traces
from support.campus import build_campus
from support.homes import build_all, cli, run_steps

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.register_profile("long", settings.get_profile("seeded"), max_examples=1000)
settings.load_profile("seeded")
gc.set_threshold(200_000, 50, 100)

ODD_NAME = "it's a, {{home}} [1]"


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(items):
    """The demo takes longest to build. One test starts it and the rest of its tests go last, so no worker waits."""
    with_demo = [item for item in items if "demo_home" in item.fixturenames]
    others = [item for item in items if "demo_home" not in item.fixturenames]
    items[:] = with_demo[:1] + others + with_demo[1:]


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
    """A copy of the models and suites, for a test to edit. Its cache has the original, so edited SQL parses quickly."""
    original = Project(Home(tmp_path / "no-home")).folder
    manifest_json(original)
    (tmp_path / "cache").mkdir()
    (tmp_path / "cache" / original.name).symlink_to(original)
    project = projects.copy_project(tmp_path / "project")
    monkeypatch.setenv("GPUTRACE_PROJECT", str(project))
    monkeypatch.setenv("GPUTRACE_CACHE", str(tmp_path / "cache"))
    return project


@pytest.fixture
def lean_project(built_once, monkeypatch):
    """The test's builds make one small `marts.jobs` and no other mart, in a tenth of the time."""
    monkeypatch.setenv("GPUTRACE_PROJECT", str(built_once("lean-project", projects.write_lean_project)))


@pytest.fixture
def without_dagster(monkeypatch):
    """The test's commands build without recording a Dagster run, which takes as long as a small build."""
    monkeypatch.setattr("gputrace.defs.run.run_build", run_steps)


@pytest.fixture
def quick_report(monkeypatch):
    """Drawing takes most of a report's time, and has tests of its own."""
    monkeypatch.setattr("gputrace.reports.drawing.save", lambda *_, **__: (1, 1))
    monkeypatch.setattr("gputrace.reports.data_docs.write_data_docs", lambda *_: None)


def build_tiny(home):
    helios = traces.helios_folder(home / "input" / "helios")
    build_all(home, helios=helios, philly=traces.write_files(home / "input" / "philly", traces.PHILLY_FILES))


@pytest.fixture(scope="session")
def tiny_home(built_once):
    """The inputs of support/traces.py, built. They lie inside the home, so that a copy has its own."""
    return built_once("tiny", build_tiny)


@pytest.fixture
def home(tiny_home, tmp_path):
    """A copy of `tiny_home` to change."""
    return shutil.copytree(tiny_home, tmp_path / ODD_NAME)


@pytest.fixture
def lean_home(built_once, lean_project, tmp_path):
    """The same, with `lean_project`."""
    return shutil.copytree(built_once("tiny-lean", build_tiny), tmp_path / ODD_NAME)


@pytest.fixture(scope="session")
def campus_home(built_once):
    """The cluster of support/campus.py."""
    return built_once("campus", build_campus) / "home"


@pytest.fixture
def campus(campus_home, tmp_path):
    """A copy of `campus_home` to change."""
    return shutil.copytree(campus_home, tmp_path / ODD_NAME)
