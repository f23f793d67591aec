sources:
  - name: genai
    schema: raw
    description: Alibaba's cluster-trace-v2026-GenAI, 23 hours of pods that serve image generation.
    config:
      meta:
        known_defects:
          - There is no job log. Spans are inferred from the samples, and split at gaps of over ten minutes.
          - GPUs per pod are not published. One is assumed.
          - Timestamps look like September 2022 but are shifted, so they become offsets.
          - The publisher may have scaled some metrics. Zeros survive that, and levels may not.
    tables:
      - name: pod_gpu_duty_cycle
        identifier: genai__pod_gpu_duty_cycle
        description: One row for each sample of a pod's GPU utilisation.
        config: {meta: {published_rows: 157417}}
        columns:
          - name: line
            data_type: bigint
            description: '{{ doc("line") }}'
            config: {meta: {derived: true}}
          - name: timestamp_anon
            data_type: double
            description: Seconds on a shifted clock.
            config: {meta: {required: true}}
          - name: value
            data_type: double
            description: Percent of the time in which the GPU was busy.
          - name: container_ip
            data_type: varchar
            description: The pod's hashed address.
            config: {meta: {required: true}}

      - name: pod_gpu_memory_used_bytes
        identifier: genai__pod_gpu_memory_used_bytes
        description: One row for each sample of a pod's GPU memory.
        config: {meta: {published_rows: 161413}}
        columns:
          - name: line
            data_type: bigint
            description: '{{ doc("line") }}'
            config: {meta: {derived: true}}
          - name: timestamp_anon
            data_type: double
            description: Seconds on a shifted clock.
            config: {meta: {required: true}}
          - name: value
            data_type: double
            description: Bytes in use.
          - name: container_ip
            data_type: varchar
            description: The pod's hashed address.
            config: {meta: {required: true}}
