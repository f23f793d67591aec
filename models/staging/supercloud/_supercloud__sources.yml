sources:
  - name: supercloud
    schema: raw
    description: MIT Supercloud, release 202201. A Slurm log with labels and per-job GPU and CPU series.
    config:
      meta:
        known_defects:
          - GPU timestamps look like epoch seconds but hold New York wall-clock time. They are converted to UTC.
          - The README counts 460,497 jobs and 3,425 labels. The release holds 395,914 and 3,430.
          - "1,168 GPU jobs are reported to have no GPU file, and 54 files to name a node outside their job's list."
          - A file's last line can be cut short. That line is rejected and does not count toward --max-rejects.
          - No inventory is published, so capacity is NULL.
          - The zone of the CPU series and of the node data is unchecked. Both are read as UTC.
    tables:
      - name: slurm_log
        identifier: supercloud__slurm_log
        description: One row for each job.
        config: {meta: {published_rows: 395914}}
        columns:
          - name: line
            data_type: bigint
            description: '{{ doc("line") }}'
            config: {meta: {derived: true}}
          - name: id_job
            data_type: varchar
            description: The hashed job id.
            config: {meta: {required: true, identifier: true}}
          - name: id_array_job
            data_type: varchar
            description: The hashed id of the job's array. Jobs outside arrays share one value.
            config: {meta: {optional: true, identifier: true}}
          - name: id_array_task
            data_type: bigint
            description: The place in the array, or 4294967294 outside one.
            config: {meta: {optional: true}}
          - name: id_user
            data_type: varchar
            description: The hashed user.
            config: {meta: {identifier: true}}
          - name: kill_requid
            data_type: varchar
            description: The hashed user who cancelled it.
            config: {meta: {optional: true, identifier: true}}
          - name: nodes_alloc
            data_type: integer
            description: Nodes allocated.
            config: {meta: {optional: true}}
          - name: nodelist
            data_type: varchar
            description: The nodes, printed as a Python list.
          - name: cpus_req
            data_type: bigint
            description: CPU cores requested.
            config: {meta: {optional: true}}
          - name: derived_ec
            data_type: bigint
            description: The highest exit code of its steps.
            config: {meta: {optional: true}}
          - name: exit_code
            data_type: bigint
            description: The wait status of its script.
            config: {meta: {optional: true}}
          - name: gres_used
            data_type: varchar
            description: Generic resources used.
            config: {meta: {optional: true}}
          - name: array_max_tasks
            data_type: bigint
            description: The most tasks of its array that may run at once.
            config: {meta: {optional: true}}
          - name: array_task_pending
            data_type: bigint
            description: Tasks of its array still waiting.
            config: {meta: {optional: true}}
          - name: constraints
            data_type: varchar
            description: Node features requested.
            config: {meta: {optional: true}}
          - name: flags
            data_type: bigint
            description: Slurm's flag bits.
            config: {meta: {optional: true}}
          - name: mem_req
            data_type: ubigint
            description: MB requested for each CPU if bit 63 is set, else for each node.
            config: {meta: {optional: true}}
          - name: partition
            data_type: varchar
            description: The Slurm partition.
          - name: priority
            data_type: bigint
            description: The scheduling priority.
            config: {meta: {optional: true}}
          - name: state
            data_type: bigint
            description: The Slurm state in the low 8 bits, and flags above them.
          - name: timelimit
            data_type: bigint
            description: Minutes, or 4294967295 for no limit.
            config: {meta: {optional: true}}
          - name: time_submit
            data_type: bigint
            description: Submission, in epoch seconds.
          - name: time_eligible
            data_type: bigint
            description: When it could first have started.
            config: {meta: {optional: true}}
          - name: time_start
            data_type: bigint
            description: Start, or 0.
          - name: time_end
            data_type: bigint
            description: End, or 0.
          - name: time_suspended
            data_type: bigint
            description: Seconds suspended.
            config: {meta: {optional: true}}
          - name: track_steps
            data_type: bigint
            description: Whether steps were accounted apart.
            config: {meta: {optional: true}}
          - name: tres_alloc
            data_type: varchar
            description: Resources allocated, as id=amount pairs.
          - name: tres_req
            data_type: varchar
            description: Resources requested, likewise.
            config: {meta: {optional: true}}
          - name: job_type
            data_type: varchar
            description: How it was launched.
            config: {meta: {optional: true}}

      - name: tres_mapping
        identifier: supercloud__tres_mapping
        description: One row for each resource id.
        columns:
          - name: line
            data_type: bigint
            description: '{{ doc("line") }}'
            config: {meta: {derived: true}}
          - name: tres_id
            data_type: integer
            description: The id in `tres_alloc` and `tres_req`.
            config: {meta: {required: true}}
          - name: resource_type
            data_type: varchar
            description: The resource.

      - name: labelled_jobids
        identifier: supercloud__labelled_jobids
        description: One row for each labelled job.
        config: {meta: {published_rows: 3430}}
        columns:
          - name: line
            data_type: bigint
            description: '{{ doc("line") }}'
            config: {meta: {derived: true}}
          - name: id_job
            data_type: varchar
            description: The hashed job id.
            config: {meta: {required: true, identifier: true}}
          - name: model
            data_type: varchar
            description: The neural network that the job ran.

      - name: node_data
        identifier: supercloud__node_data
        description: One row for each node, every 5 minutes.
        config: {meta: {on_request: true}}
        columns:
          - name: line
            data_type: bigint
            description: '{{ doc("line") }}'
            config: {meta: {derived: true}}
          - name: node
            data_type: varchar
            description: The node.
            config: {meta: {required: true}}
          - name: time
            data_type: double
            description: Epoch seconds.
            config: {meta: {required: true}}
          - name: user_pid_count
            data_type: varchar
            description: Each hashed user with a count of processes.
            config: {meta: {optional: true}}
          - name: fs_latency
            data_type: double
            description: File system latency, in an unstated unit.
            config: {meta: {optional: true}}
          - name: load_avg
            data_type: double
            description: The load average.
          - name: memory_free_inactive_kb
            data_type: double
            description: Free and inactive memory.
            config: {meta: {optional: true}}
          - name: lustre_rpc_totals
            data_type: double
            description: Calls to the Lustre file system.
            config: {meta: {optional: true}}

      - name: gpu
        identifier: supercloud__gpu
        description: The columns read from GPU files. It holds no rows, because every sample is summed into `gpu_minutes`.
        config: {meta: {in_parts: true, published_files: 109946, defect_ceiling: 2000}}
        columns:
          - name: timestamp
            data_type: double
            description: New York wall-clock time, in seconds since 1970.
            config: {meta: {required: true}}
          - name: gpu_index
            data_type: integer
            description: The GPU's slot on the node.
            config: {meta: {required: true}}
          - name: utilization_gpu_pct
            data_type: double
            description: Share of the sample period in which a kernel ran.
          - name: utilization_memory_pct
            data_type: double
            description: Memory bandwidth in use, not fullness.
            config: {meta: {optional: true}}
          - name: memory_used_mib
            data_type: double
            description: Memory in use.
            config: {meta: {optional: true}}
          - name: power_draw_w
            data_type: double
            description: Power drawn.
            config: {meta: {optional: true}}

      - name: gpu_minutes
        identifier: supercloud__gpu_minutes
        description: One row for each GPU file, GPU and minute.
        config: {meta: {in_parts: true, sums_of: gpu}}
        columns:
          - name: file_number
            data_type: integer
            description: The file's number within its shard's folder.
          - name: id_job
            data_type: varchar
            description: The job, from the file's name.
          - name: node
            data_type: varchar
            description: The node, from the file's name.
          - name: gpu_index
            data_type: integer
            description: The GPU's slot on the node.
          - name: minute
            data_type: bigint
            description: Minutes since 1970 on the New York wall clock.
          - name: clock_pass
            data_type: integer
            description: In autumn's repeated hour, 1 until the file's clock steps back and 2 after. Otherwise NULL.
          - name: samples
            data_type: bigint
            description: Rows summed.
          - name: utilization_gpu_pct_count
            data_type: bigint
            description: Samples with a utilisation.
          - name: utilization_gpu_pct_zeros
            data_type: bigint
            description: Samples whose utilisation is 0.
          - name: utilization_gpu_pct_mean
            data_type: double
            description: Mean utilisation.
          - name: utilization_gpu_pct_peak
            data_type: double
            description: Highest utilisation.
          - name: utilization_memory_pct_mean
            data_type: double
            description: Mean memory bandwidth in use.
          - name: memory_used_mib_mean
            data_type: double
            description: Mean memory in use.
          - name: memory_used_mib_peak
            data_type: double
            description: Most memory in use.
          - name: power_draw_w_mean
            data_type: double
            description: Mean power.
          - name: power_draw_w_peak
            data_type: double
            description: Highest power.

      - name: gpu_files
        identifier: supercloud__gpu_files
        description: One row for each GPU file that was read, empty ones too.
        config: {meta: {in_parts: true, sums_of: gpu}}
        columns:
          - name: file_number
            data_type: integer
            description: The file's number within its shard's folder.
          - name: file
            data_type: varchar
            description: The file's name in its origin.
          - name: table_name
            data_type: varchar
            description: The table that its rows belong to.
          - name: shard
            data_type: integer
            description: The number of its folder.
          - name: id_job
            data_type: varchar
            description: The job, from the name.
          - name: node
            data_type: varchar
            description: The node, from the name of a GPU file.
          - name: bytes
            data_type: bigint
            description: Its size in the origin.

      - name: gpu_listing
        identifier: supercloud__gpu_listing
        description: One row for each published GPU file, loaded or not. Filled only from an origin that has them all.
        config: {meta: {sums_of: gpu}}
        columns:
          - name: shard
            data_type: integer
            description: The number of its folder.
          - name: id_job
            data_type: varchar
            description: The job, from the name.
          - name: node
            data_type: varchar
            description: The node, from the name.
          - name: bytes
            data_type: bigint
            description: Its size in the origin.

      - name: cpu
        identifier: supercloud__cpu
        description: The columns read from CPU time series. It holds no rows, because every sample is summed into `cpu_minutes`.
        config: {meta: {in_parts: true, defect_ceiling: 8000}}
        columns:
          - name: step
            data_type: varchar
            description: The job step. Each repeats the timeline, and -1 is the idle step that wraps the job.
          - name: node
            data_type: varchar
            description: The node.
          - name: series
            data_type: integer
            description: The task within the step.
            config: {meta: {optional: true}}
          - name: epoch_time
            data_type: double
            description: Epoch seconds.
            config: {meta: {required: true}}
          - name: cpu_time
            data_type: double
            description: CPU seconds since the sample before.
            config: {meta: {optional: true}}
          - name: cpu_utilization
            data_type: double
            description: Percent of one core.
          - name: rss
            data_type: double
            description: Resident memory in KiB.
            config: {meta: {optional: true}}
          - name: vm_size
            data_type: double
            description: Virtual memory in KiB.
            config: {meta: {optional: true}}
          - name: read_mb
            data_type: double
            description: MB read since the sample before.
            config: {meta: {optional: true}}
          - name: write_mb
            data_type: double
            description: MB written since the sample before.
            config: {meta: {optional: true}}

      - name: cpu_minutes
        identifier: supercloud__cpu_minutes
        description: One row for each CPU file, step, node, task and minute.
        config: {meta: {in_parts: true, sums_of: cpu}}
        columns:
          - name: file_number
            data_type: integer
            description: The file's number within its shard's folder.
          - name: id_job
            data_type: varchar
            description: The job, from the file's name.
          - name: step
            data_type: varchar
            description: The job step.
          - name: node
            data_type: varchar
            description: The node.
          - name: series
            data_type: integer
            description: The task within the step.
          - name: minute
            data_type: bigint
            description: Minutes since 1970.
          - name: samples
            data_type: bigint
            description: Rows summed.
          - name: cpu_time_sum
            data_type: double
            description: CPU seconds.
          - name: cpu_utilization_mean
            data_type: double
            description: Mean percent of one core.
          - name: cpu_utilization_peak
            data_type: double
            description: Highest percent of one core.
          - name: rss_peak
            data_type: double
            description: Most resident memory in KiB.
          - name: vm_size_peak
            data_type: double
            description: Most virtual memory in KiB.
          - name: read_mb_sum
            data_type: double
            description: MB read.
          - name: write_mb_sum
            data_type: double
            description: MB written.

      - name: cpu_files
        identifier: supercloud__cpu_files
        description: One row for each CPU series or summary file that was read, empty ones too.
        config: {meta: {in_parts: true, sums_of: cpu}}
        columns:
          - name: file_number
            data_type: integer
            description: The file's number within its shard's folder.
          - name: file
            data_type: varchar
            description: The file's name in its origin.
          - name: table_name
            data_type: varchar
            description: The table that its rows belong to.
          - name: shard
            data_type: integer
            description: The number of its folder.
          - name: id_job
            data_type: varchar
            description: The job, from the name.
          - name: node
            data_type: varchar
            description: The node, from the name of a GPU file.
          - name: bytes
            data_type: bigint
            description: Its size in the origin.

      - name: cpu_summary
        identifier: supercloud__cpu_summary
        description: One row for each job, step, node and task, as the publisher summed its series.
        config: {meta: {in_parts: true, on_request: true, defect_ceiling: 8000}}
        columns:
          - name: file_number
            data_type: integer
            description: The file's number within its shard's folder.
            config: {meta: {derived: true}}
          - name: id_job
            data_type: varchar
            description: The job, from the file's name.
            config: {meta: {derived: true}}
          - name: step
            data_type: varchar
            description: The job step.
          - name: node
            data_type: varchar
            description: The node.
            config: {meta: {required: true}}
          - name: series
            data_type: integer
            description: The task within the step.
            config: {meta: {optional: true}}
          - name: elapsed_time
            data_type: double
            description: Seconds covered.
            config: {meta: {optional: true}}
          - name: sum_cpu_time
            data_type: double
            description: CPU seconds.
            config: {meta: {optional: true}}
          - name: avg_cpu_utilization
            data_type: double
            description: Mean percent of one core.
            config: {meta: {optional: true}}
          - name: max_cpu_utilization
            data_type: double
            description: Highest percent of one core.
            config: {meta: {optional: true}}
          - name: avg_rss
            data_type: double
            description: Mean resident memory in KiB.
            config: {meta: {optional: true}}
          - name: max_rss
            data_type: double
            description: Most resident memory in KiB.
            config: {meta: {optional: true}}
          - name: max_vm_size
            data_type: double
            description: Most virtual memory in KiB.
            config: {meta: {optional: true}}
          - name: sum_read_mb
            data_type: double
            description: MB read.
            config: {meta: {optional: true}}
          - name: sum_write_mb
            data_type: double
            description: MB written.
            config: {meta: {optional: true}}

      - name: gpu_samples
        identifier: supercloud__gpu_samples
        description: One row for each sample in the first seconds of a GPU file. It is filled by --keep-samples.
        config: {meta: {in_parts: true, on_request: true, added_later: true, defect_ceiling: 2000}}
        columns:
          - name: id_job
            data_type: varchar
            description: The job, from the file's name.
            config: {meta: {derived: true}}
          - name: node
            data_type: varchar
            description: The node, from the file's name.
            config: {meta: {derived: true}}
          - name: elapsed_s
            data_type: double
            description: Seconds since the file's first sample.
            config: {meta: {derived: true}}
          - name: timestamp
            data_type: double
            description: New York wall-clock time, in seconds since 1970.
            config: {meta: {required: true}}
          - name: gpu_index
            data_type: integer
            description: The GPU's slot on the node.
            config: {meta: {required: true}}
          - name: utilization_gpu_pct
            data_type: double
            description: Share of the sample period in which a kernel ran.
            config: {meta: {optional: true}}
          - name: utilization_memory_pct
            data_type: double
            description: Memory bandwidth in use, not fullness.
            config: {meta: {optional: true}}
          - name: memory_free_mib
            data_type: double
            description: Memory free.
            config: {meta: {optional: true}}
          - name: memory_used_mib
            data_type: double
            description: Memory in use.
            config: {meta: {optional: true}}
          - name: temperature_gpu
            data_type: double
            description: The GPU's temperature, in degrees Celsius.
            config: {meta: {optional: true}}
          - name: temperature_memory
            data_type: double
            description: Its memory's temperature.
            config: {meta: {optional: true}}
          - name: power_draw_w
            data_type: double
            description: Power drawn.
            config: {meta: {optional: true}}
          - name: pcie_link_width_current
            data_type: double
            description: PCIe lanes in use.
            config: {meta: {optional: true}}
          - name: clocks_current_sm_mhz
            data_type: double
            description: The processors' clock. Only some files have it.
            config: {meta: {optional: true}}
          - name: clocks_current_memory_mhz
            data_type: double
            description: The memory's clock. Only some files have it.
            config: {meta: {optional: true}}
          - name: clocks_current_video_mhz
            data_type: double
            description: The video engine's clock. Only some files have it.
            config: {meta: {optional: true}}
          - name: power_limit_w
            data_type: double
            description: The power limit. Only some files have it.
            config: {meta: {optional: true}}
