"""Putting text into SQL where a parameter cannot go."""

# gputrace sets this variable. A plain DuckDB client finds the lake too, if it is started in the home.
HOME_FOLDER = "coalesce(getvariable('gputrace_home'), '.')"


def literal(value: object) -> str:
    return "'" + str(value).replace("'", "''") + "'"


def identifier(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def quoted(relation: str) -> str:
    """`schema.table`, whatever a user's model is called."""
    return ".".join(map(identifier, relation.split(".", 1)))
