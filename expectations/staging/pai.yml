stg_pai__job_table:
  - expect: table_schema_to_match
    columns: {line: bigint, job_id: varchar, tag_id: varchar, user_id: varchar, source_status: varchar,
              submit_offset_s: double}
  - {expect: table_row_count_to_equal, value: {sql: select count(*) from raw.pai__job_table}}
  - name: job_ids_are_not_repeated
    problem: share their job id with another job
    expect: column_values_to_be_between
    expression: count(*) over (partition by job_id)
    max_value: 1

stg_pai__task_table:
  - expect: table_schema_to_match
    columns: {line: bigint, job_id: varchar, task_name: varchar, instances: double, gpus: double, gpu_model: varchar}
  - {expect: table_row_count_to_equal, value: {sql: select count(*) from raw.pai__task_table}}
  - name: tasks_are_not_repeated
    problem: repeat another task of their job, and count once
    expect: column_values_to_be_between
    expression: count(*) over (partition by job_id, task_name)
    max_value: 1

stg_pai__instance_table:
  - expect: table_schema_to_match
    columns: {job_id: varchar, task_name: varchar, worker_name: varchar, machine_id: varchar, start_offset_s: double,
              end_offset_s: double, is_usable: boolean}
  - {expect: table_row_count_to_equal, value: {sql: select count(*) from raw.pai__instance_table}}
  - name: instances_have_a_duration
    problem: lack a start or an end, so their GPU time is missing from the marts
    expect: column_values_to_be_between
    expression: is_usable::integer
    min_value: 1

stg_pai__sensor_table:
  - expect: table_schema_to_match
    columns: {job_id: varchar, worker_name: varchar, summed_util_pct: double}
  - {expect: table_row_count_to_equal, value: {sql: select count(*) from raw.pai__sensor_table}}

stg_pai__group_tag_table:
  - expect: table_schema_to_match
    columns: {line: bigint, tag_id: varchar, workload_id: varchar, model: varchar}
  - {expect: table_row_count_to_equal, value: {sql: select count(*) from raw.pai__group_tag_table}}

stg_pai__machine_spec:
  - expect: table_schema_to_match
    columns: {line: bigint, machine_id: varchar, gpu_model: varchar, gpus: integer, cpu_cores: double,
              memory_gib: double}
  - {expect: table_row_count_to_equal, value: {sql: select count(*) from raw.pai__machine_spec}}
  - name: machines_are_not_repeated
    problem: share their id with another machine
    expect: column_values_to_be_between
    expression: count(*) over (partition by machine_id)
    max_value: 1

int_pai__unlisted:
  - name: rows_name_a_listed_job
    problem: are tables with rows whose job is not in the job table; those rows stay out of the marts
    expect: column_values_to_be_null
    expression: table_name || ' (' || unlisted_rows || ' rows)'

int_pai__instances:
  - name: instances_have_a_task
    problem: have no row in the task table, so their GPUs are unknown
    expect: column_values_to_not_be_null
    column: gpus
