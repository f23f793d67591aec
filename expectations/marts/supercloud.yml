supercloud_jobs:
  - {expect: table_row_count_to_equal, value: {sql: select count(*) from staging.stg_supercloud__slurm_log}}
  - name: no_job_and_node_has_two_files
    problem: have two files for one node
    expect: column_values_to_be_between
    column: repeated_files
    max_value: 0
  - {expect: column_values_to_be_between, column: peak_gpu_memory_gib, min_value: 0, max_value: 32}

supercloud_model_families:
  - {expect: column_values_to_be_between, column: idle_fraction, min_value: 0, max_value: 1, severity: fail}

supercloud_node_hours:
  - {expect: column_values_to_be_between, column: free_memory_gib, min_value: 0}

supercloud_gpu_samples:
  - {expect: table_row_count_to_equal, value: {sql: select count(*) from raw.supercloud__gpu_samples}}
