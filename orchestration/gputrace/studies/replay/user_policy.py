"""Loads a user's policy from a file, and says where in that file it went wrong."""

import importlib.util
import sys
import sysconfig
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from gputrace.errors import GputraceError, UsageError
from gputrace.project import PACKAGE, fingerprint
from gputrace.studies.replay.job import PolicyError
from gputrace.studies.replay.policy import Policy


def load_policy(path: Path, name: str) -> Policy:
    if not path.is_file():
        raise UsageError(f"--policy names {path}, which does not exist or is not a file. Check the path.")
    spec = importlib.util.spec_from_file_location(f"user_policy_{fingerprint(str(path.resolve()))}", path.resolve())
    if spec is None or spec.loader is None:
        raise UsageError(f"--policy takes a Python file and a class, such as mine.py:Lottery; not {path}.")
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    if (folder := str(path.resolve().parent)) not in sys.path:
        sys.path.append(folder)  # so that it can import the files beside it, as a script can
    with blaming(str(path)):
        spec.loader.exec_module(module)
    classes = {
        key: value for key, value in vars(module).items() if isinstance(value, type) and issubclass(value, Policy)
    }
    if name not in classes:
        own = ", ".join(key for key, value in classes.items() if value.__module__ == spec.name) or "none"
        raise UsageError(f"{path} has no subclass of gputrace.policy.Policy called {name!r}. It has: {own}.")
    with blaming(f"{path}:{name}"):
        return classes[name]()


@contextmanager
def blaming(policy: str) -> Iterator[None]:
    """Turn an error in a user's code into one message, with the last line of that code that ran."""
    try:
        yield
    except (Exception, SystemExit) as error:
        if isinstance(error, GputraceError | MemoryError) and not isinstance(error, PolicyError):
            raise
        frames = [frame for frame in traceback.extract_tb(error.__traceback__) if _is_users(frame.filename)]
        place = f" in {Path(frames[-1].filename).name}, line {frames[-1].lineno}" if frames else ""
        cause = str(error) if isinstance(error, PolicyError) else f"{type(error).__name__}: {error}"
        raise GputraceError(f"The policy {policy} failed{place}. {cause}") from error


def _is_users(file: str) -> bool:
    libraries = (PACKAGE, *map(sysconfig.get_path, ("stdlib", "purelib")))
    return not (file.startswith("<frozen") or any(Path(file).is_relative_to(str(folder)) for folder in libraries))
