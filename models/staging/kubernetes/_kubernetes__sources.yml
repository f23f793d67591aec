sources:
  - name: kubernetes
    schema: raw
    description: Your own Kubernetes clusters, as Prometheus saw them.
    config:
      meta:
        known_defects:
          - A pod that lives between two scrapes is never seen.
          - A deleted pod ends at its last sample, which is up to one scrape early, and its outcome is unknown.
          - A wait in a queue that delays the pod's creation is not seen.
          - Time-slicing multiplies the capacity and the requests alike.
    tables:
      - name: pods
        identifier: kubernetes__pods
        description: One row for each pod in each pull of a day.
        columns:
          - name: cluster
            data_type: varchar
            description: The name given to --cluster.
            config: {meta: {derived: true}}
          - name: uid
            data_type: varchar
            description: The pod's own id.
            config: {meta: {derived: true}}
          - name: namespace
            data_type: varchar
            description: Its namespace.
            config: {meta: {derived: true}}
          - name: pod
            data_type: varchar
            description: Its name, which another pod may have later.
            config: {meta: {derived: true}}
          - name: node
            data_type: varchar
            description: Its node. NULL until it is scheduled.
            config: {meta: {derived: true}}
          - name: owner_kind
            data_type: varchar
            description: What made it, such as Job or StatefulSet.
            config: {meta: {derived: true}}
          - name: owner_name
            data_type: varchar
            description: The name of that.
            config: {meta: {derived: true}}
          - name: phase
            data_type: varchar
            description: The furthest phase that it was seen in.
            config: {meta: {derived: true}}
          - name: gpu_model
            data_type: varchar
            description: The kind of GPU that dcgm-exporter named for it.
            config: {meta: {derived: true}}
          - name: created_at
            data_type: timestamp
            description: When it was created.
            config: {meta: {derived: true}}
          - name: started_at
            data_type: timestamp
            description: When its node took it on.
            config: {meta: {derived: true}}
          - name: completed_at
            data_type: timestamp
            description: When its last container ended.
            config: {meta: {derived: true}}
          - name: first_seen_at
            data_type: timestamp
            description: Its first sample in the pull.
            config: {meta: {derived: true}}
          - name: last_seen_at
            data_type: timestamp
            description: Its last sample in the pull.
            config: {meta: {derived: true}}
          - name: last_running_at
            data_type: timestamp
            description: Its last sample in the phase Running.
            config: {meta: {derived: true}}
          - name: gpus
            data_type: double
            description: The nvidia.com/gpu that its containers request.
            config: {meta: {derived: true}}

      - name: nodes
        identifier: kubernetes__nodes
        description: One row for each node and each hour in which it was seen.
        columns:
          - name: cluster
            data_type: varchar
            description: The name given to --cluster.
            config: {meta: {derived: true}}
          - name: node
            data_type: varchar
            description: The node.
            config: {meta: {derived: true}}
          - name: hour_start
            data_type: timestamp
            description: The hour, in UTC.
            config: {meta: {derived: true}}
          - name: minutes
            data_type: integer
            description: The minutes in which it has a sample.
            config: {meta: {derived: true}}
          - name: gpus
            data_type: double
            description: Its mean allocatable nvidia.com/gpu in those minutes.
            config: {meta: {derived: true}}

      - name: gpu_samples
        identifier: kubernetes__gpu_samples
        description: One row for each scrape of a GPU or MIG slice by Prometheus, and each owner that it names.
        config: {meta: {in_parts: true}}
        columns:
          - name: cluster
            data_type: varchar
            description: The name given to --cluster.
            config: {meta: {derived: true}}
          - name: host
            data_type: varchar
            description: The label hostname or Hostname, else instance without its port.
            config: {meta: {derived: true}}
          - name: uuid
            data_type: varchar
            description: The GPU's own id.
            config: {meta: {derived: true}}
          - name: gpu
            data_type: integer
            description: The GPU's number on the host.
            config: {meta: {derived: true}}
          - name: mig_instance
            data_type: integer
            description: The slice's number on its GPU. NULL without MIG.
            config: {meta: {derived: true}}
          - name: owner
            data_type: varchar
            description: The pod, as namespace/name. For a free GPU it is NULL or the exporter's own pod.
            config: {meta: {derived: true}}
          - name: sampled_at
            data_type: timestamp
            description: When it was scraped, in UTC.
            config: {meta: {derived: true}}
          - name: utilisation_pct
            data_type: double
            description: Percent of the time in which a kernel ran. NULL for a blank or a value out of range.
            config: {meta: {derived: true}}
          - name: memory_mib
            data_type: double
            description: GPU memory in use.
            config: {meta: {derived: true}}
          - name: power_w
            data_type: double
            description: Power drawn.
            config: {meta: {derived: true}}
          - name: scrape_period_s
            data_type: double
            description: The usual time between two samples of its series.
            config: {meta: {derived: true}}
