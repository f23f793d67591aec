models:
  - name: stg_kubernetes__pods
    description: One row for each pod in each pull of a day.

  - name: stg_kubernetes__nodes
    description: One row for each node and hour.

  - name: stg_kubernetes__gpu_samples
    description: One row for each sample of a GPU from Prometheus.
