sources:
  - name: philly
    schema: raw
    description: Microsoft Philly, one cluster in late 2017, with readings for each machine and minute.
    config:
      meta:
        known_defects:
          - Job times are UTC and telemetry is Pacific time, which the publisher does not say. Both are converted to UTC.
          - "The repeated hour, 2017-11-05 01:00 to 01:59, is labelled PDT both times. Its rows are rejected."
          - The machine list's GPU counts are wrong for nearly every machine. Capacity comes from the telemetry's row widths.
          - Some attempts lack a start or an end, or end before they start. They are kept as spans with a defect.
          - The log is a subset of the cluster's work, so a GPU that no job holds is not proven free.
    tables:
      - name: cluster_job_log
        identifier: philly__cluster_job_log
        description: One row for each job. Its attempts, and the GPUs that they list, are gathered into lists.
        config: {meta: {published_rows: 117325}}
        columns:
          - name: line
            data_type: bigint
            description: '{{ doc("line") }}'
            config: {meta: {derived: true}}
          - name: position
            data_type: bigint
            description: The job's place in the file, from 1.
            config: {meta: {derived: true}}
          - name: jobid
            data_type: varchar
            description: The YARN application id.
          - name: status
            data_type: varchar
            description: Pass, Killed or Failed.
          - name: vc
            data_type: varchar
            description: The hashed virtual cluster.
          - name: user
            data_type: varchar
            description: The hashed user name.
          - name: submitted_time
            data_type: timestamp
            description: Submission, in UTC.
          - name: start_times
            data_type: timestamp[]
            description: The start of each attempt.
          - name: end_times
            data_type: timestamp[]
            description: The end of each attempt.
          - name: detail_attempts
            data_type: integer[]
            description: For each GPU listed in any attempt, the attempt's number, from 1.
          - name: detail_machines
            data_type: varchar[]
            description: That GPU's machine.
          - name: detail_gpus
            data_type: integer[]
            description: That GPU's number, 0 for gpu0.

      - name: cluster_gpu_util
        identifier: philly__cluster_gpu_util
        description: One row for each machine and minute.
        config: {meta: {published_rows: 44750640, defect_ceiling: 70000}}
        columns:
          - name: line
            data_type: bigint
            description: '{{ doc("line") }}'
            config: {meta: {derived: true}}
          - name: time
            data_type: timestamp
            description: The time as printed, without its label.
            config: {meta: {required: true}}
          - name: is_pst
            data_type: boolean
            description: Whether the label is PST and not PDT.
            config: {meta: {derived: true}}
          - name: machine_id
            data_type: varchar
            description: The machine.
            config: {meta: {required: true}}
          - name: width
            data_type: integer
            description: How many values the row has.
            config: {meta: {derived: true}}
          - name: gpu_util
            data_type: double[]
            description: Utilisation of each GPU in percent, by position. NULL where offline.
            config: {meta: {derived: true}}

      - name: cluster_cpu_util
        identifier: philly__cluster_cpu_util
        description: One row for each machine and minute.
        config: {meta: {published_rows: 45028260, defect_ceiling: 70000}}
        columns:
          - name: line
            data_type: bigint
            description: '{{ doc("line") }}'
            config: {meta: {derived: true}}
          - name: time
            data_type: timestamp
            description: The time as printed, without its label.
            config: {meta: {required: true}}
          - name: is_pst
            data_type: boolean
            description: Whether the label is PST and not PDT.
            config: {meta: {derived: true}}
          - name: machine_id
            data_type: varchar
            description: The machine.
            config: {meta: {required: true}}
          - name: cpu_util
            data_type: double
            description: CPU utilisation in percent. NULL where offline.

      - name: cluster_mem_util
        identifier: philly__cluster_mem_util
        description: One row for each machine and minute.
        config: {meta: {published_rows: 45003060, defect_ceiling: 70000}}
        columns:
          - name: line
            data_type: bigint
            description: '{{ doc("line") }}'
            config: {meta: {derived: true}}
          - name: time
            data_type: timestamp
            description: The time as printed, without its label.
            config: {meta: {required: true}}
          - name: is_pst
            data_type: boolean
            description: Whether the label is PST and not PDT.
            config: {meta: {derived: true}}
          - name: machine_id
            data_type: varchar
            description: The machine.
            config: {meta: {required: true}}
          - name: mem_total
            data_type: double
            description: Memory installed, taken to be KiB.
          - name: mem_free
            data_type: double
            description: Memory free, taken to be KiB.

      - name: cluster_machine_list
        identifier: philly__cluster_machine_list
        description: One row for each machine.
        config: {meta: {published_rows: 552}}
        columns:
          - name: line
            data_type: bigint
            description: '{{ doc("line") }}'
            config: {meta: {derived: true}}
          - name: machine_id
            data_type: varchar
            description: The machine.
            config: {meta: {required: true}}
          - name: number_of_gpus
            data_type: integer
            description: The listed GPU count, which is mostly wrong.
          - name: single_gpu_mem
            data_type: varchar
            description: Memory of one GPU, such as 12GB.
