sources:
  - name: toy
    schema: raw
    tables:
      - name: log
        identifier: toy__log
        columns:
          - {name: cluster, data_type: varchar}
          - {name: job, data_type: varchar}
          - {name: node, data_type: varchar}
          - {name: submit_s, data_type: double}
          - {name: start_s, data_type: double}
          - {name: end_s, data_type: double}
      - name: readings
        identifier: toy__readings
        config: {meta: {in_parts: true}}
        columns:
          - {name: cluster, data_type: varchar}
          - {name: node, data_type: varchar}
          - {name: minute, data_type: bigint}
          - {name: util, data_type: double}
