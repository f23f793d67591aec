name: gputrace
# A copy in GPUTRACE_PROJECT must have this version. Raise it in a release that an older copy cannot work with.
version: "3.0.0"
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
      studies:
        +tags: [study]
        # dbt enforces no contract on a Python model, so the suite checks the declared columns.
        +contract: {enforced: false}
        # Raise the version when the code in gputrace/studies would give other rows.
        +meta: {slice_by: source, only_with: [placements], study_version: 2}
    detail:
      +schema: detail
      +materialized: view
    audit:
      +schema: audit
      +materialized: table
      +contract: {enforced: true, alias_types: false}
