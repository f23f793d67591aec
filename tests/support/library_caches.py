"""dbt and Dagster work out the same few things again for every model and event. Here each is remembered instead.

No result changes, and a small build is a quarter quicker. `.ci/run` also builds the demo without this.
"""

from functools import cache
from types import SimpleNamespace

import jinja2
from dagster._core.storage.event_log.sqlite import sqlite_event_log
from dbt import compilation
from dbt.context import base


def remembering(function, key):
    results = {}

    def remembered(*arguments, **keywords):
        known_as = key(*arguments, **keywords)
        if known_as not in results:
            results[known_as] = function(*arguments, **keywords)
        return results[known_as]

    return remembered


def install():
    # An engine keeps no connection open here, but it keeps the SQL that it has compiled.
    sqlite_event_log.create_engine = remembering(sqlite_event_log.create_engine, lambda url, **_: url)
    base.get_itertools_module_context = cache(base.get_itertools_module_context)

    compile_template = jinja2.Environment.compile
    compiled = remembering(compile_template, lambda env, source, *_, **__: (type(env), *env.extensions, source))

    def compile_once(env, source, *arguments, **keywords):
        is_for_dbt = type(env).__module__.startswith("dbt") and isinstance(source, str) and not (arguments or keywords)
        return (compiled if is_for_dbt else compile_template)(env, source, *arguments, **keywords)

    jinja2.Environment.compile = compile_once

    # dbt parses a model's whole SQL only to find where its ephemeral parents go.
    inject, mark = compilation.inject_ctes_into_sql, SimpleNamespace(sql="<the ephemeral models>")
    marked = cache(lambda sql: inject(sql, [mark]))
    compilation.inject_ctes_into_sql = lambda sql, ctes: (
        marked(sql).replace(mark.sql, ", ".join(cte.sql for cte in ctes)) if ctes else sql
    )
