"""The traces. Each sub-package is one source, found by looking."""

import importlib
import pkgutil

from gputrace.errors import UsageError
from gputrace.ingest.source import Source


def source_names() -> list[str]:
    return sorted(module.name for module in pkgutil.iter_modules(__path__) if module.ispkg)


def get_source(name: str) -> Source:
    if name not in source_names():
        raise UsageError(f"There is no source called {name!r}. Choose from: {', '.join(source_names())}.")
    return importlib.import_module(f"{__name__}.{name}").SOURCE


def all_sources() -> list[Source]:
    return [get_source(name) for name in source_names()]
