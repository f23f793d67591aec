"""Files for other tools. Each format is a module of this package, imported when it is asked for."""

from collections.abc import Callable
from importlib import import_module
from typing import Any

# One file of one source's spans, written by `function(replay, path)`.
TRACE_FORMATS = {
    "swf": "simulators.write_swf",
    "tiresias": "simulators.write_tiresias",
    "helios": "simulators.write_helios",
}
# A folder of files, written by `function(connection, folder) -> list[Path]`.
FOLDER_FORMATS = {
    "parquet": "marts.write_parquet",
    "csv": "marts.write_csv",
    "alibaba-figures": "alibaba_figures.export",
}
FORMATS = TRACE_FORMATS | FOLDER_FORMATS


def writer_of(name: str) -> Callable[..., Any]:
    module, _, function = FORMATS[name].partition(".")
    return getattr(import_module(f"{__name__}.{module}"), function)
