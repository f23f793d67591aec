models:
  - name: coverage
    description: One row for each loaded source and table, saying how much of what was published is loaded.
    data_tests:
      - unique_key:
          name: coverage_has_its_grain
          arguments: {columns: [source, table_name]}
    columns:
      - name: source
        data_type: varchar
        description: '{{ doc("source") }}'
      - name: table_name
        data_type: varchar
        description: The publisher's name for the table, in snake case.
      - name: status
        data_type: varchar
        description: complete (every file or hour, or within 1% of the rows), partial, larger, missing, or loaded where no size is published.
      - name: unit
        data_type: varchar
        description: What `loaded` and `published` count.
      - name: loaded
        data_type: bigint
        description: How many are loaded.
      - name: published
        data_type: bigint
        description: How many the complete trace has, where known.
      - name: loaded_fraction
        data_type: double
        description: Loaded over published.
      - name: rows_read
        data_type: bigint
        description: Input rows read.
      - name: published_rows
        data_type: bigint
        description: Rows in the complete trace, where known.
      - name: detail
        data_type: varchar
        description: More about what is there and what is not.

  - name: published_figures
    description: One row for each figure from a paper or publisher, beside ours. Only a complete, real source is compared.
    data_tests:
      - unique_key:
          name: published_figures_has_its_grain
          arguments: {columns: [source, figure]}
    columns:
      - name: source
        data_type: varchar
        description: '{{ doc("source") }}'
      - name: figure
        data_type: varchar
        description: What is counted.
      - name: published
        data_type: double
        description: The published value.
      - name: ours
        data_type: double
        description: The same figure from this warehouse. NULL when it is not compared.
      - name: status
        data_type: varchar
        description: match, differs or not_checked.
      - name: citation
        data_type: varchar
        description: Where the figure was published.
