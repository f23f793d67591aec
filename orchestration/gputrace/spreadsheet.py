"""Keeping text from the data from running as a formula when a CSV file is opened in a spreadsheet."""

import re
from pathlib import Path
from typing import TYPE_CHECKING

from gputrace.sql import identifier, literal

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

# Python's and DuckDB's regular expressions both read this. A signed number is no formula.
_FORMULA = r"^([=@\t\r]|[-+][0-9.]*[^0-9.])"


def escape_formula(text: str) -> str:
    return f"'{text}" if re.match(_FORMULA, text) else text


def escape_formula_sql(expression: str) -> str:
    """`escape_formula` as SQL."""
    return f"if(regexp_matches({expression}, {literal(_FORMULA)}), '''' || {expression}, {expression})"


def copy_to_csv(connection: "DuckDBPyConnection", relation: str, path: Path) -> None:
    cells = ", ".join(
        f"{escape_formula_sql(identifier(name))} as {identifier(name)}" if data_type == "VARCHAR" else identifier(name)
        for name, data_type, *_ in connection.execute(f"describe {relation}").fetchall()
    )
    connection.execute(f"copy (select {cells} from {relation}) to {literal(path)} (format csv)")
