sources:
  - name: helios
    schema: raw
    description: SenseTime Helios, four Slurm clusters from April to September 2020.
    config:
      meta:
        known_defects:
          - Saturn has one job id on two different rows. They are two jobs.
          - Uranus has 78 suspended or running jobs that also have an end. They are unfinished, and their time counts.
          - A virtual cluster's GPU count is no hard quota, and two of Venus's have no capacity column.
          - Times have no zone and stay as printed. March holds only the jobs still alive on 1 April.
    tables:
      - name: cluster_log
        identifier: helios__cluster_log
        description: One row for each job of each cluster.
        config: {meta: {published_rows: 3362981, published_files: 4}}
        columns:
          - name: cluster
            data_type: varchar
            description: The folder that held the file, or --cluster.
            config: {meta: {derived: true}}
          - name: line
            data_type: bigint
            description: '{{ doc("line") }}'
            config: {meta: {derived: true}}
          - name: job_id
            data_type: varchar
            description: Numbered by each cluster, and not always unique.
            config: {meta: {required: true, identifier: true}}
          - name: user
            data_type: varchar
            description: The hashed user name.
          - name: vc
            data_type: varchar
            description: The virtual cluster.
          - name: gpu_num
            data_type: integer
            description: GPUs allocated.
            config: {meta: {required: true}}
          - name: cpu_num
            data_type: integer
            description: CPU cores allocated.
          - name: node_num
            data_type: integer
            description: Nodes allocated.
          - name: state
            data_type: varchar
            description: The Slurm state.
          - name: submit_time
            data_type: timestamp
            description: Submission, in an unstated zone.
          - name: start_time
            data_type: timestamp
            description: Start.
          - name: end_time
            data_type: timestamp
            description: End.
          - name: duration
            data_type: bigint
            description: End less start, in seconds.
          - name: queue
            data_type: bigint
            description: Start less submission, in seconds.

      - name: cluster_gpu_number
        identifier: helios__cluster_gpu_number
        description: One row for each day of each cluster, with the file's column for each virtual cluster gathered into lists.
        config: {meta: {published_rows: 724, published_files: 4}}
        columns:
          - name: cluster
            data_type: varchar
            description: The folder that held the file.
            config: {meta: {derived: true}}
          - name: line
            data_type: bigint
            description: '{{ doc("line") }}'
            config: {meta: {derived: true}}
          - name: date
            data_type: date
            description: The day.
            config: {meta: {required: true}}
          - name: total
            data_type: integer
            description: GPUs in the cluster.
          - name: vc_names
            data_type: varchar[]
            description: The names of the other columns.
            config: {meta: {derived: true}}
          - name: vc_gpus
            data_type: integer[]
            description: Their values, in the same order.
            config: {meta: {derived: true}}
