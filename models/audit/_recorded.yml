sources:
  - name: audit
    schema: audit
    description: What each build records about itself.
    tables:
      - name: loads
        description: One row for each table of each loaded partition. Rows read are the sum of those loaded, summarised and rejected.
        columns:
          - name: source
            data_type: varchar
            description: '{{ doc("source") }}'
          - name: table_name
            data_type: varchar
            description: The publisher's name for the table, in snake case.
          - name: source_partition
            data_type: varchar
            description: The lake partition, such as `all` or `day-109.pod_hourly`.
          - name: rows_read
            data_type: bigint
            description: Rows in the input, without headers and blank lines.
          - name: rows_loaded
            data_type: bigint
            description: Rows kept as they are.
          - name: rows_summarised
            data_type: bigint
            description: Rows kept only as part of a sum.
          - name: rows_rejected
            data_type: bigint
            description: Rows in audit.rejects.
          - name: rows_known_defect
            data_type: bigint
            description: Rejected rows that are a documented defect of the trace.
          - name: rows_stored
            data_type: bigint
            description: Rows in the lake's file for this table.
          - name: files
            data_type: bigint
            description: Input files read.
          - name: origin
            data_type: varchar
            description: The path or address that was read, or `publisher`.
          - name: fingerprint
            data_type: varchar
            description: A hash of the input, the options and the reader.
          - name: loaded_at
            data_type: timestamp
            description: When the input was read, in UTC.
          - name: is_synthetic
            data_type: boolean
            description: Whether the input came from gputrace's generators.
          - name: facts
            data_type: varchar
            description: What else the reader noted, as JSON.

      - name: rejects
        description: One row for each rejected input row.
        columns:
          - name: source
            data_type: varchar
            description: '{{ doc("source") }}'
          - name: table_name
            data_type: varchar
            description: The publisher's name for the table, in snake case.
          - name: file
            data_type: varchar
            description: The input file.
          - name: line
            data_type: bigint
            description: The line in that file, from 1 with the header; in a Parquet file, the row.
          - name: reason
            data_type: varchar
            description: Why the row was rejected.
          - name: raw_text
            data_type: varchar
            description: The row as it was, up to 2,000 characters.
          - name: is_known_defect
            data_type: boolean
            description: Whether it is a documented defect of the trace, which does not count toward --max-rejects.
          - name: source_partition
            data_type: varchar
            description: The lake partition, such as `all` or `day-109.pod_hourly`.

      - name: check_results
        description: One row for each check on one source's rows of a table. A day or shard is checked by itself.
        columns:
          - name: stage
            data_type: varchar
            description: raw, staging (intermediate models too) or marts.
          - name: source
            data_type: varchar
            description: '{{ doc("source") }}'
          - name: table_name
            data_type: varchar
            description: The raw table or the model.
          - name: check_name
            data_type: varchar
            description: The expectation or test.
          - name: status
            data_type: varchar
            description: pass, warn, fail or error. A published warehouse has only the first two.
          - name: expected
            data_type: varchar
            description: What the check asks for.
          - name: observed
            data_type: varchar
            description: What it saw.
          - name: engine
            data_type: varchar
            description: great_expectations, dbt, reader or recount.
          - name: source_partition
            data_type: varchar
            description: The partition that was checked, or `all`.
          - name: checked_at
            data_type: timestamp
            description: When the result was recorded, in UTC. It stands until the data or the check changes.
          - name: step
            data_type: varchar
            description: The build step that owns the result.
          - name: details
            data_type: varchar
            description: GX's own configuration and result, as JSON.
          - name: query
            data_type: varchar
            description: For a check that did not pass, SQL that lists the rows at fault. Give it to `gputrace query`.
          - name: defined_in
            data_type: varchar
            description: The suite, test or model file. One under project/ is in the home; the others are shipped.

      - name: builds
        description: One row for each source in each published build since the warehouse was last made from scratch.
        columns:
          - name: build_number
            data_type: integer
            description: Counts the published builds, from 1.
          - name: built_at
            data_type: timestamp
            description: When the build finished, in UTC.
          - name: gputrace_version
            data_type: varchar
            description: The version that built it.
          - name: format_version
            data_type: integer
            description: The home's format version.
          - name: source
            data_type: varchar
            description: '{{ doc("source") }}'
          - name: is_synthetic
            data_type: boolean
            description: Whether the source's data came from gputrace's generators.
          - name: partitions_loaded
            data_type: integer
            description: Partitions that this build added, replaced or checked anew.
          - name: rows_read
            data_type: bigint
            description: Input rows behind the source, in all.
          - name: rows_rejected
            data_type: bigint
            description: Those that were rejected.
          - name: jobs
            data_type: bigint
            description: The source's rows in marts.jobs.
          - name: held_gpu_hours
            data_type: double
            description: The source's GPU time in marts.hourly_cluster_usage.
          - name: warnings
            data_type: bigint
            description: Its checks that warn.

  - name: meta
    schema: meta
    description: The build's own bookkeeping. Not for queries.
    tables:
      - name: slices
        description: One row for each slice of each model and check, with the fingerprint that it was built from.
        columns:
          - name: step
            data_type: varchar
            description: The model, test or suite.
          - name: source
            data_type: varchar
            description: '{{ doc("source") }}'
          - name: source_partition
            data_type: varchar
            description: '{{ doc("source_partition") }}'
          - name: fingerprint
            data_type: varchar
            description: A hash of the data and code upstream.

      - name: source_slices
        description: One row for each day, shard and group of job ids that a source's rows are divided into.
        config: {meta: {lists_slices: true}}
        columns:
          - name: source
            data_type: varchar
            description: '{{ doc("source") }}'
          - name: source_partition
            data_type: varchar
            description: '{{ doc("source_partition") }}'
          - name: kind
            data_type: varchar
            description: One of `day`, `shard` and `job_group`.
          - name: day
            data_type: date
            description: The date of a day, in UTC. NULL for the other kinds, and where days are only numbered.

      - name: declared_tables
        description: One row for each raw table of each loaded source, with its published size.
        columns:
          - name: source
            data_type: varchar
            description: '{{ doc("source") }}'
          - name: table_name
            data_type: varchar
            description: The publisher's name for the table, in snake case.
          - name: published_rows
            data_type: bigint
            description: Rows in the complete trace, where known.
          - name: published_files
            data_type: bigint
            description: Files in the complete trace, where known.
