models:
  - name: philly_machines
    description: One row for each Philly machine that the list, the GPU file or a job names.
    data_tests:
      - unique_key:
          name: philly_machines_has_its_grain
          arguments: {columns: [machine_id]}
    columns:
      - name: source
        data_type: varchar
        description: '{{ doc("source") }}'
      - name: machine_id
        data_type: varchar
        description: '{{ doc("machine_id") }}'
      - name: listed_gpus
        data_type: integer
        description: GPUs according to the machine list, which is mostly wrong.
      - name: observed_gpus
        data_type: integer
        description: The usual number of values in the machine's rows of the GPU file. Capacity uses this.
      - name: gpus_seen_in_jobs
        data_type: integer
        description: One more than the highest GPU number that a job holds there.
      - name: listed_gpu_memory_gb
        data_type: double
        description: Memory of one GPU according to the list.

  - name: philly_machine_hours
    description: One row for each Philly machine and UTC hour with a CPU or memory row. Repeated readings are averaged.
    data_tests:
      - unique_key:
          name: philly_machine_hours_has_its_grain
          arguments: {columns: [machine_id, trace_hour]}
    columns:
      - name: source
        data_type: varchar
        description: '{{ doc("source") }}'
      - name: machine_id
        data_type: varchar
        description: '{{ doc("machine_id") }}'
      - name: trace_hour
        data_type: bigint
        description: '{{ doc("trace_hour") }}'
      - name: hour_start
        data_type: timestamp
        description: '{{ doc("hour_start") }}'
      - name: cpu_minutes
        data_type: bigint
        description: Minutes with a CPU reading.
      - name: cpu_util_pct
        data_type: double
        description: Mean CPU utilisation of the whole machine.
      - name: memory_minutes
        data_type: bigint
        description: Minutes with a memory reading.
      - name: memory_total_gib
        data_type: double
        description: Mean memory installed.
      - name: memory_used_gib
        data_type: double
        description: Mean of installed less free memory, which includes the page cache.
