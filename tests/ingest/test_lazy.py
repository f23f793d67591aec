"""mypy cannot follow a function that a source names in text, so these tests do."""

import inspect
import subprocess
import sys
from pkgutil import resolve_name

import pytest

from gputrace.findings.finding import Page
from gputrace.ingest.lazy import Lazy
from gputrace.sources import all_sources


def parameters(function):
    return [(p.name, p.default) for p in inspect.signature(function).parameters.values() if p.name != "self"]


@pytest.mark.parametrize("source", all_sources(), ids=lambda source: source.name)
def test_each_lazy_function_exists_and_has_the_parameters_of_its_method(source):
    for name, lazy in inspect.getmembers(type(source), lambda member: isinstance(member, Lazy)):
        function = resolve_name(lazy.name)
        if name == "write_trace":
            inspect.signature(function).bind("path", "scale", "seed")
        else:
            declared = [vars(base)[name] for base in type(source).__mro__ if name in vars(base)][-1]
            assert parameters(function) == parameters(declared), lazy.name
    assert all(callable(resolve_name(export.name)) for export in source.exports.values() if isinstance(export, Lazy))
    assert all(isinstance(page, Page) for page in source.pages())


def test_listing_the_sources_imports_no_large_library():
    script = "import sys, gputrace.cli.main, gputrace.sources as s; s.all_sources(); print(*sys.modules)"
    imported = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    assert not {"pyarrow", "numpy", "duckdb", "matplotlib"} & set(imported)
