models:
  - name: scheduler_settings
    description: One row for each of the scheduler's settings that bear on the order of the queue, as last loaded.
    data_tests:
      - unique_key:
          name: scheduler_settings_has_its_grain
          arguments: {columns: [source, cluster, scope, name, setting], may_be_null: [name]}
    columns:
      - name: source
        data_type: varchar
        description: '{{ doc("source") }}'
      - name: cluster
        data_type: varchar
        description: '{{ doc("cluster") }}'
      - name: scope
        data_type: varchar
        description: What it is a setting of. One of cluster, partition and qos.
      - name: name
        data_type: varchar
        description: The partition or QOS. NULL for the cluster.
      - name: setting
        data_type: varchar
        description: Its name as Slurm spells it, such as PriorityWeightAge.
      - name: value
        data_type: varchar
        description: As printed. NULL where it is not set, or was not printed.

  - name: account_shares
    description: >-
      One row for each association of the fair-share tree, as last loaded. A user may have several in one account, one for each
      partition, and the input need not say which. So the rows have no key.
    columns:
      - name: source
        data_type: varchar
        description: '{{ doc("source") }}'
      - name: cluster
        data_type: varchar
        description: '{{ doc("cluster") }}'
      - name: account
        data_type: varchar
        description: The account, as in job_spans.
      - name: user_id
        data_type: varchar
        description: The user, as in jobs. NULL on an account's own row.
      - name: parent_account
        data_type: varchar
        description: The account above it in the tree, which for a user is `account`. NULL for the root.
      - name: shares
        data_type: bigint
        description: Its shares, which count against those of the others under its parent. NULL for the root, and where it uses its parent's.
      - name: uses_parent_shares
        data_type: boolean
        description: Whether its shares are set to `parent`.
      - name: virtual_cluster
        data_type: varchar
        description: The partition that a user's row is for. NULL if it is for all, or the input has no such column.
