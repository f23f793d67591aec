models:
  - name: int_kubernetes__pods
    description: One row for each pod, with the job and span that it is.
    data_tests:
      - unique_key:
          name: int_kubernetes__pods_has_its_grain
          arguments: {columns: [job_key, attempt]}

  - name: int_kubernetes__jobs
    description: One row for each Job whose pods follow one another, and for each other pod.

  - name: int_kubernetes__spans
    description: One row for each pod that started.

  - name: int_kubernetes__placements
    description: One row for each pod that started, with its node.

  - name: int_kubernetes__capacity
    description: One row for each cluster and hour in which its nodes were seen.

  - name: int_kubernetes__machines
    description: One row for each node with GPUs.

  - name: int_kubernetes__periods
    description: One row for each cluster and hour that was watched.

  - name: int_kubernetes__host_spans
    description: For each pulled day, one row for each host, and one for each GPU pod with the host that its samples come from.

  - name: int_kubernetes__hosts
    description: For each pulled day, one row for each host and one for each node on which GPUs were held.

  - name: int_kubernetes__gpu_minutes
    description: One row for each job, node, GPU and minute.
