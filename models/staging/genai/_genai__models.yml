models:
  - name: stg_genai__pod_gpu_duty_cycle
    description: One row for each sample of utilisation.

  - name: stg_genai__pod_gpu_memory_used_bytes
    description: One row for each sample of memory.
