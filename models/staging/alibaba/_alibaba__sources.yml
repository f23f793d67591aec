sources:
  - name: alibaba
    schema: raw
    description: Alibaba's cluster-trace-gpu-v2026, 185 days of a production GPU fleet by the hour.
    config:
      meta:
        known_defects:
          - Column types differ between files. Hour 6 of day 5 has no GPU request at all. Every file is cast to the declared types.
          - avg_gpu_sm_util is summed over a pod's GPUs and is missing for at least a quarter of the GPU rows. It is divided by the request, unclipped.
          - "6,987 pod rows repeat a pod and hour. Rows of one pod, server and hour are added together."
          - Held GPU time exceeds the inventory in 409 hours, by up to 5%. It is never capped.
          - A pod's state is only ever Unknown or Standby, and is detailed on days 109 to 115 only.
          - Delays stop at 86,399 seconds, and avg_memory_util runs from -1.88 to 18.9.
          - The execution summary has no times and no cluster, and covers almost nothing before day 109.
          - Some network rows have no server row. They are kept in alibaba_server_hours as not listed.
    tables:
      - name: pod_hourly
        identifier: alibaba__pod_hourly
        description: One row for each pod and hour with a GPU request, a GPU memory request or GPU time. The other rows are in pod_hourly_cpu_sums.
        config: {meta: {in_parts: true, published_rows: 6570124684, published_files: 4440}}
        columns:
          - name: day
            data_type: integer
            description: The day of the trace, from the file's path.
            config: {meta: {derived: true}}
          - name: hour
            data_type: integer
            description: The hour of that day, from the file's path.
            config: {meta: {derived: true}}
          - name: line
            data_type: bigint
            description: The row's place in its hour's file, from 1.
            config: {meta: {derived: true}}
          - name: pod_id
            data_type: varchar
            description: The pod's hashed id.
            config: {meta: {required: true}}
          - name: workload_id
            data_type: varchar
            description: The hashed id of the workload that the pod belongs to.
            config: {meta: {optional: true}}
          - name: server_id
            data_type: varchar
            description: The server's hashed id.
          - name: cluster_id
            data_type: varchar
            description: The cluster's hashed id.
          - name: state_public
            data_type: varchar
            description: Standby or Unknown.
            config: {meta: {optional: true}}
          - name: gpu_spec_public
            data_type: varchar
            description: The server's GPU model.
          - name: server_gpu_count
            data_type: double
            description: GPUs in the server.
            config: {meta: {optional: true}}
          - name: server_cpu_capacity_cores
            data_type: double
            description: CPU cores in the server.
            config: {meta: {optional: true}}
          - name: priority_class
            data_type: varchar
            description: HP (high priority), LP (low priority) or Other.
          - name: job_type_public
            data_type: varchar
            description: One of training, online_inference, offline_inference, dev, other and unknown.
          - name: model_type_public
            data_type: varchar
            description: One of genai, rec, cv, embedding, dev and unknown.
            config: {meta: {optional: true}}
          - name: is_genai_request
            data_type: boolean
            description: Whether the pod belongs to a generative AI workload.
            config: {meta: {optional: true}}
          - name: gpu_request
            data_type: double
            description: GPUs requested. A fraction where a GPU is shared.
          - name: gpu_mem_request
            data_type: double
            description: GPU memory requested, in bytes.
          - name: cpu_request_cores
            data_type: double
            description: CPU cores requested.
          - name: used_gpu_hours
            data_type: double
            description: GPU time held in this hour, whether busy or not.
          - name: avg_gpu_sm_util
            data_type: double
            description: Mean SM utilisation in percent, summed over the pod's GPUs.
            config: {meta: {optional: true}}
          - name: avg_gpu_mem_gib
            data_type: double
            description: Mean GPU memory in use by the whole pod.
            config: {meta: {optional: true}}
          - name: avg_cpu_request_util
            data_type: double
            description: Mean CPU use over the request.
            config: {meta: {optional: true}}
          - name: avg_memory_util
            data_type: double
            description: Mean host memory utilisation, nominally from 0 to 1.
            config: {meta: {optional: true}}
          - name: schedule_delay_sec
            data_type: double
            description: Seconds until the pod was scheduled; -1 for none, and never above 86,399.
            config: {meta: {optional: true}}
          - name: ready_delay_sec
            data_type: double
            description: Seconds until the pod was ready; -1 for none, and never above 86,399.
            config: {meta: {optional: true}}
          - name: ready_status
            data_type: boolean
            description: Whether the pod was ready.
            config: {meta: {optional: true}}

      - name: pod_hourly_cpu_sums
        identifier: alibaba__pod_hourly_cpu_sums
        description: One row for each server, hour and priority of the pod rows that have nothing to do with GPUs.
        config: {meta: {in_parts: true, sums_of: pod_hourly}}
        columns:
          - name: day
            data_type: integer
            description: The day of the trace, from the file's path.
            config: {meta: {derived: true}}
          - name: hour
            data_type: integer
            description: The hour of that day, from the file's path.
            config: {meta: {derived: true}}
          - name: server_id
            data_type: varchar
            description: The server's hashed id.
          - name: priority_class
            data_type: varchar
            description: HP (high priority), LP (low priority) or Other.
          - name: pod_rows
            data_type: bigint
            description: How many rows were summed.
          - name: cpu_request_cores
            data_type: double
            description: The CPU cores that they request.

      - name: pod_hourly_files
        identifier: alibaba__pod_hourly_files
        description: One row for each loaded file of pod_hourly.
        config: {meta: {in_parts: true, sums_of: pod_hourly}}
        columns:
          - name: day
            data_type: integer
            description: The day of the trace, from the file's path.
            config: {meta: {derived: true}}
          - name: hour
            data_type: integer
            description: The hour of that day, from the file's path.
            config: {meta: {derived: true}}
          - name: rows_loaded
            data_type: bigint
            description: Its rows in pod_hourly.
          - name: rows_summarised
            data_type: bigint
            description: Its rows in pod_hourly_cpu_sums.

      - name: server_hourly
        identifier: alibaba__server_hourly
        description: One row for each server and hour.
        config: {meta: {in_parts: true, published_rows: 143442792, published_files: 4440}}
        columns:
          - name: day
            data_type: integer
            description: The day of the trace, from the file's path.
            config: {meta: {derived: true}}
          - name: hour
            data_type: integer
            description: The hour of that day, from the file's path.
            config: {meta: {derived: true}}
          - name: line
            data_type: bigint
            description: The row's place in its hour's file, from 1.
            config: {meta: {derived: true}}
          - name: server_id
            data_type: varchar
            description: The server's hashed id.
            config: {meta: {required: true}}
          - name: cluster_id
            data_type: varchar
            description: The cluster's hashed id.
          - name: asw_id
            data_type: varchar
            description: The hashed id of its access switch. NULL before day 109.
            config: {meta: {optional: true}}
          - name: gpu_spec_public
            data_type: varchar
            description: The GPU model.
          - name: gpu_count
            data_type: double
            description: GPUs in the server.
          - name: cpu_capacity_cores
            data_type: double
            description: CPU cores in the server.

      - name: network_hourly
        identifier: alibaba__network_hourly
        description: One row for each server and hour of days 109 to 115.
        config: {meta: {in_parts: true, published_rows: 5390218, published_files: 168}}
        columns:
          - name: day
            data_type: integer
            description: The day of the trace, from the file's path.
            config: {meta: {derived: true}}
          - name: hour
            data_type: integer
            description: The hour of that day, from the file's path.
            config: {meta: {derived: true}}
          - name: line
            data_type: bigint
            description: The row's place in its hour's file, from 1.
            config: {meta: {derived: true}}
          - name: server_id
            data_type: varchar
            description: The server's hashed id.
            config: {meta: {required: true}}
          - name: rx_gibps_avg
            data_type: double
            description: Mean traffic received, in GiB a second.
          - name: tx_gibps_avg
            data_type: double
            description: Mean traffic sent, in GiB a second.

      - name: job_execution_summary
        identifier: alibaba__job_execution_summary
        description: One row for each span of a pod, with a duration and no times.
        config: {meta: {published_rows: 40522321, published_files: 1}}
        columns:
          - name: line
            data_type: bigint
            description: The row's place in the file, from 1.
            config: {meta: {derived: true}}
          - name: pod_id
            data_type: varchar
            description: The pod's hashed id.
            config: {meta: {required: true}}
          - name: workload_id
            data_type: varchar
            description: The hashed id of the workload that the pod belongs to.
            config: {meta: {optional: true}}
          - name: server_id
            data_type: varchar
            description: The server's hashed id.
            config: {meta: {optional: true}}
          - name: gpu_spec_public
            data_type: varchar
            description: The server's GPU model.
            config: {meta: {optional: true}}
          - name: priority_class
            data_type: varchar
            description: HP (high priority), LP (low priority) or Other.
          - name: job_type_public
            data_type: varchar
            description: One of training, online_inference, offline_inference, dev, other and unknown.
          - name: model_type_public
            data_type: varchar
            description: One of genai, rec, cv, embedding, dev and unknown.
            config: {meta: {optional: true}}
          - name: is_genai_request
            data_type: boolean
            description: Whether the pod belongs to a generative AI workload.
            config: {meta: {optional: true}}
          - name: gpu_request
            data_type: double
            description: GPUs requested. A fraction where a GPU is shared.
          - name: duration_hours
            data_type: double
            description: How long the span ran.
          - name: schedule_delay_sec
            data_type: double
            description: Seconds until the pod was scheduled; -1 for none, and never above 86,399.
            config: {meta: {optional: true}}
          - name: ready_delay_sec
            data_type: double
            description: Seconds until the pod was ready; -1 for none, and never above 86,399.
            config: {meta: {optional: true}}
          - name: ready_status
            data_type: boolean
            description: Whether the pod was ready.
            config: {meta: {optional: true}}
          - name: schedule_status
            data_type: boolean
            description: Whether the pod was scheduled.
            config: {meta: {optional: true}}
