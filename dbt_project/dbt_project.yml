name: gputrace
version: "1.0.0"
profile: gputrace

model-paths: ["../models"]

flags:
  send_anonymous_usage_stats: false
  require_generic_test_arguments_property: true

on-run-start: "{{ create_missing_sources() }}"

models:
  gputrace:
    +pre-hook: "{{ start_slices() }}"
    +on_schema_change: fail
    staging:
      +schema: staging
      +materialized: view
    intermediate:
      +schema: intermediate
      +materialized: view
      entities:
        +materialized: ephemeral
    marts:
      +schema: marts
      +materialized: table
      +contract: {enforced: true, alias_types: false}
    audit:
      +schema: audit
      +materialized: table
      +contract: {enforced: true, alias_types: false}
