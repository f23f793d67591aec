stg_openb__pod_list:
  - expect: table_schema_to_match
    columns: {line: bigint, job_id: varchar, gpus: double, cpu_cores: double, memory_gib: double,
              gpu_models: "varchar[]", priority: varchar, source_status: varchar, submit_offset_s: double,
              start_offset_s: double, end_offset_s: double}
  - {expect: table_row_count_to_equal, value: {sql: select count(*) from raw.openb__pod_list}}
  - name: job_ids_are_not_repeated
    problem: share their name with another pod
    expect: column_values_to_be_between
    expression: count(*) over (partition by job_id)
    max_value: 1

stg_openb__node_list:
  - expect: table_schema_to_match
    columns: {line: bigint, machine_id: varchar, gpu_model: varchar, gpus: integer, cpu_cores: double,
              memory_gib: double}
  - {expect: table_row_count_to_equal, value: {sql: select count(*) from raw.openb__node_list}}
  - name: machines_are_not_repeated
    problem: share their name with another node
    expect: column_values_to_be_between
    expression: count(*) over (partition by machine_id)
    max_value: 1
