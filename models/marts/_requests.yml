models:
  - name: job_requests
    description: One row for each attempt of a job, and one for each job that never started, with what it asked for.
    data_tests:
      - unique_key:
          name: job_requests_has_its_grain
          arguments: {columns: [job_key, span_number], may_be_null: [span_number]}
    columns:
      - name: source
        data_type: varchar
        description: '{{ doc("source") }}'
      - name: cluster
        data_type: varchar
        description: '{{ doc("cluster") }}'
      - name: job_id
        data_type: varchar
        description: '{{ doc("job_id") }}'
      - name: job_key
        data_type: ubigint
        description: '{{ doc("job_key") }}'
      - name: span_number
        data_type: integer
        description: The attempt's place in the log, from 1. NULL for a job that never started.
      - name: eligible_offset_s
        data_type: double
        description: When this attempt could first have started, on the clock of `start_offset_s`. NULL where the log does not say.
      - name: time_limit_s
        data_type: double
        description: The longest that this attempt was allowed to run. NULL where there is no limit, or the log does not say.
      - name: cpu_cores
        data_type: double
        description: CPU cores on all its nodes, as allocated, or else as requested.
      - name: memory_gib
        data_type: double
        description: Host memory on all its nodes, as allocated, or else as requested.
      - name: gpu_models
        data_type: varchar[]
        description: The GPU models that it asked for, or those that it got where the log does not say what it asked for. NULL if any would do, or the log names none.
      - name: accepts_any_gpu_model
        data_type: boolean
        description: True if it asked for no particular model, and false if it asked for `gpu_models`. NULL where the log does not say.
      - name: card_fraction
        data_type: double
        description: The cards that a Slurm job held in all through shards or MPS. NULL for other jobs, and where the size of a part is unknown.
      - name: billing
        data_type: double
        description: The `billing` of Slurm's AllocTRES, by which fair share counts its use. NULL where the log has none.
      - name: source_partition
        data_type: varchar
        description: '{{ doc("source_partition") }}'
