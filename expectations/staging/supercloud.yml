stg_supercloud__slurm_log:
  - expect: table_schema_to_match
    columns: {line: bigint, job_id: varchar, user_id: varchar, virtual_cluster: varchar, source_status: varchar,
              state_name: varchar, job_type: varchar, exit_signal: integer, exit_code: integer,
              array_job_id: varchar, array_task: bigint, node_features: varchar,
              time_limit_s: double, requested_mib_per_cpu: double, requested_mib_per_node: double,
              machine_ids: "varchar[]", allocated_resources: varchar, requested_resources: varchar,
              submitted_at: timestamp, eligible_at: timestamp, started_at: timestamp, ended_at: timestamp}
  - {expect: table_row_count_to_equal, value: {sql: select count(*) from raw.supercloud__slurm_log}}
  - name: job_ids_are_not_repeated
    problem: share their job id with another job
    expect: column_values_to_be_between
    expression: count(*) over (partition by job_id)
    max_value: 1

stg_supercloud__tres_mapping:
  - {expect: table_schema_to_match, columns: {resource_id: integer, resource: varchar}}
  - {expect: table_row_count_to_equal, value: {sql: select count(*) from raw.supercloud__tres_mapping}}

stg_supercloud__labelled_jobids:
  - {expect: table_schema_to_match, columns: {line: bigint, job_id: varchar, model: varchar, model_family: varchar}}
  - {expect: table_row_count_to_equal, value: {sql: select count(*) from raw.supercloud__labelled_jobids}}
  - name: labels_have_a_known_family
    problem: name a model of no known family
    expect: column_values_to_not_be_in_set
    column: model_family
    value_set: [Other]
  - name: jobs_have_one_label
    problem: label a job that has another label too
    expect: column_values_to_be_between
    expression: count(*) over (partition by job_id)
    max_value: 1
  - name: labelled_jobs_are_in_the_log
    problem: label a job that is not in the Slurm log
    expect: column_values_to_be_in_set
    expression: job_id in (select id_job from raw.supercloud__slurm_log)
    value_set: [true]

stg_supercloud__node_data:
  - expect: table_schema_to_match
    columns: {machine_id: varchar, read_at: timestamp, users: integer, fs_latency: double, load_avg: double,
              free_memory_gib: double, lustre_rpcs: double}
  - {expect: table_row_count_to_equal, value: {sql: select count(*) from raw.supercloud__node_data}}

stg_supercloud__gpu_minutes:
  - expect: table_schema_to_match
    columns: {source_partition: varchar,
              file_number: integer, job_id: varchar, machine_id: varchar, gpu_index: integer, utc_minute: bigint,
              utc_offset_minutes: bigint,
              clock_pass: integer, samples: bigint, zero_samples: bigint, gpu_util_pct: double,
              peak_gpu_util_pct: double, memory_bandwidth_pct: double, gpu_memory_gib: double,
              peak_gpu_memory_gib: double, power_w: double}
  - {expect: table_row_count_to_equal, value: {sql: select count(*) from raw.supercloud__gpu_minutes}}

stg_supercloud__cpu_minutes:
  - expect: table_schema_to_match
    columns: {source_partition: varchar,
              file_number: integer, job_id: varchar, machine_id: varchar, step: varchar, task: integer,
              utc_minute: bigint, samples: bigint, cpu_cores_used: double, peak_rss_gib: double, read_mb: double,
              written_mb: double}
  - {expect: table_row_count_to_equal, value: {sql: select count(*) from raw.supercloud__cpu_minutes}}
  - name: cpu_files_name_a_job_in_the_log
    problem: name a job that is not in the Slurm log
    expect: column_values_to_be_in_set
    expression: job_id in (select id_job from raw.supercloud__slurm_log)
    value_set: [true]

stg_supercloud__cpu_summary:
  - expect: table_schema_to_match
    columns: {source_partition: varchar,
              file_number: integer, job_id: varchar, machine_id: varchar, step: varchar, task: integer,
              elapsed_s: double, cpu_cores_used: double, peak_rss_gib: double, read_mb: double, written_mb: double}
  - {expect: table_row_count_to_equal, value: {sql: select count(*) from raw.supercloud__cpu_summary}}

int_supercloud__log:
  - {expect: table_row_count_to_equal, value: {sql: select count(*) from staging.stg_supercloud__slurm_log}}

int_supercloud__gpu_files:
  - {expect: table_row_count_to_equal, value: {sql: select count(*) from raw.supercloud__gpu_files}}
  # A gap of 240 or 300 minutes means that these files are not on the New York clock after all.
  - name: gpu_files_start_near_their_jobs
    problem: are GPU files that start over ten minutes from their job
    expect: column_values_to_be_between
    column: start_gap_minutes
    min_value: -10
    max_value: 10
  - name: gpu_files_name_a_job_in_the_log
    problem: are GPU files of a job that is not in the Slurm log
    expect: column_values_to_be_in_set
    column: is_job_in_log
    value_set: [true]
  - name: gpu_files_name_a_node_of_their_job
    problem: are GPU files of a node that their job did not hold
    expect: column_values_to_be_in_set
    column: is_node_in_log
    value_set: [true]

int_supercloud__cpu_use:
  - name: cpu_series_start_near_their_jobs
    problem: are CPU series that start over ten minutes from their job
    expect: column_values_to_be_between
    column: start_gap_minutes
    min_value: -10
    max_value: 10
