# gputrace sets these variables. Without them dbt works on empty tables in memory.
gputrace:
  target: draft
  outputs:
    draft:
      type: duckdb
      path: "{{ env_var('GPUTRACE_DBT_DATABASE', ':memory:') }}"
      config_options: "{{ fromjson(env_var('GPUTRACE_DBT_SETTINGS', '{}')) | as_native }}"
      settings:
        enable_progress_bar: false
        # The raw views find the lake through this DuckDB variable.
        variable gputrace_home: "{{ env_var('GPUTRACE_DBT_HOME', '.') }}"
      # DuckDB uses every core inside one query; more threads would only share out the memory.
      threads: 1
