"""A model that is missing from its source's list of entities would be left out of the marts in silence."""

import jinja2
import pytest

from gputrace.project import project_root
from gputrace.sources import source_names


@pytest.mark.parametrize("source", source_names())
def test_a_source_lists_the_entities_that_it_has_models_for(source):
    models, listed = project_root() / "models" / "intermediate", []
    entities = {file.stem.removeprefix("int_") for file in models.glob("entities/*.sql")}
    own = {file.stem.removeprefix(f"int_{source}__") for file in (models / source).rglob("*.sql")}
    macros = (project_root() / "dbt_project" / "macros" / f"{source}.sql").read_text()
    module = jinja2.Environment().from_string(macros, globals={"return": listed.extend}).module
    getattr(module, f"{source}__entities")()
    assert sorted(listed) == sorted(own & entities)
