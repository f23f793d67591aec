"""Great Expectations, imported with its analytics off and without the seconds that SciPy's statistics take."""

import importlib
import os
from types import ModuleType
from typing import Any

os.environ["GX_ANALYTICS_ENABLED"] = "false"


class _LoadedOnUse(ModuleType):
    # importlib's LazyLoader would not do: dbt inspects every entry of sys.modules, which wakes it.
    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        return getattr(importlib.import_module(self.__name__), name)


# GX needs it only for its tests of distributions.
vars(importlib.import_module("scipy")).setdefault("stats", _LoadedOnUse("scipy.stats"))

import great_expectations as gx  # noqa: E402
from great_expectations.expectations.expectation import BatchExpectation  # noqa: E402
from great_expectations.expectations.registry import get_expectation_impl  # noqa: E402

__all__ = ["BatchExpectation", "get_expectation_impl", "gx"]
