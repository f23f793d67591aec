models:
  - name: stg_pai__job_table
    description: One row for each job.

  - name: stg_pai__task_table
    description: One row for each task. Sizes are for one of its instances.

  - name: stg_pai__instance_table
    description: One row for each instance.

  - name: stg_pai__sensor_table
    description: One row for each worker's reading.

  - name: stg_pai__group_tag_table
    description: One row for each job's labels.

  - name: stg_pai__machine_spec
    description: One row for each line of the inventory.
