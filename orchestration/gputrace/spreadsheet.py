"""Keeping text from the data from running as a formula when a CSV file is opened in a spreadsheet."""

import re

from gputrace.sql import literal

# Python's and DuckDB's regular expressions both read this. A signed number is no formula.
_FORMULA = r"^([=@\t\r]|[-+][0-9.]*[^0-9.])"


def escape_formula(text: str) -> str:
    return f"'{text}" if re.match(_FORMULA, text) else text


def escape_formula_sql(expression: str) -> str:
    """`escape_formula` as SQL."""
    return f"if(regexp_matches({expression}, {literal(_FORMULA)}), '''' || {expression}, {expression})"
