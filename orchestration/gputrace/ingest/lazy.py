"""Lets a source name its reader, generator and recount without importing them, and so without Arrow or NumPy."""

from dataclasses import dataclass
from pkgutil import resolve_name
from typing import Any


@dataclass(frozen=True)
class Lazy:
    """A function that is imported when it is called. It can stand in for a method, and is not given `self`."""

    name: str  # as in an entry point: "package.module:function"

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return resolve_name(self.name)(*args, **kwargs)
