# gputrace sets both variables. Without them dbt works in memory, which is enough to parse and lint.
gputrace:
  target: draft
  outputs:
    draft:
      type: duckdb
      path: "{{ env_var('GPUTRACE_DBT_DATABASE', ':memory:') }}"
      config_options: "{{ fromjson(env_var('GPUTRACE_DBT_SETTINGS', '{}')) | as_native }}"
      # DuckDB uses every core inside one query; more threads would only share out the memory.
      threads: 1
