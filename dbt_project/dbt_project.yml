name: gputrace
version: "1.0.0"
profile: gputrace

model-paths: ["../models"]
macro-paths: ["macros"]
test-paths: ["tests"]

flags:
  send_anonymous_usage_stats: false
  require_generic_test_arguments_property: true

vars:
  # The shared entities that each source supplies, as models named int_<source>__<entity>.
  # Their columns are in models/intermediate/entities/.
  entities:
    alibaba: [jobs, spans, pod_hours, pod_totals, capacity, figures, coverage]

    helios: [jobs, spans, placements, capacity, figures]

    philly: [jobs, spans, placements, capacity, machine_readings, figures]

    slurm: [jobs, spans, placements, capacity, gpu_minutes]

    supercloud: [jobs, spans, placements, gpu_minutes, figures, coverage]

models:
  gputrace:
    staging:
      +schema: staging
      +materialized: lake_view
    intermediate:
      +schema: intermediate
      +materialized: lake_view
      entities:
        +materialized: ephemeral
    marts:
      +schema: marts
      +materialized: sliced_table
      +contract: {enforced: true, alias_types: false}
    audit:
      +schema: audit
      +materialized: sliced_table
      +contract: {enforced: true, alias_types: false}
