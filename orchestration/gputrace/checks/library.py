"""Great Expectations, imported with its analytics off and without the second that SciPy's statistics take."""

import importlib.util
import os
import sys

os.environ["GX_ANALYTICS_ENABLED"] = "false"

# GX needs scipy.stats only for distribution tests. It is loaded when one of them is first run.
if "scipy.stats" not in sys.modules and (spec := importlib.util.find_spec("scipy.stats")) and spec.loader:
    spec.loader = importlib.util.LazyLoader(spec.loader)
    stats = sys.modules["scipy.stats"] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(stats)
    vars(sys.modules["scipy"])["stats"] = stats

import great_expectations as gx
from great_expectations.expectations.expectation import BatchExpectation
from great_expectations.expectations.registry import get_expectation_impl

__all__ = ["BatchExpectation", "get_expectation_impl", "gx"]
