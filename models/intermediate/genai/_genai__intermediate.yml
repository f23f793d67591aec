models:
  - name: int_genai__spans
    description: One row for each stretch of a pod's samples with no gap of over ten minutes.

  - name: int_genai__jobs
    description: One row for each pod with a sample of utilisation.

  - name: int_genai__placements
    description: One row for each span, with no machine.

  - name: int_genai__gpu_minutes
    description: One row for each pod and minute with a sample of utilisation.

  - name: int_genai__pod_memory
    description: One row for each pod and hour with a sample of memory.
