# The hooks run the project's own tools through uv, so their versions and settings are the same as in CI.
repos:
  - repo: local
    hooks:
      - id: ruff-check
        name: ruff check
        entry: uv run ruff check --fix --force-exclude
        language: system
        types: [python]
        require_serial: true
      - id: ruff-format
        name: ruff format
        entry: uv run ruff format --force-exclude
        language: system
        types: [python]
        require_serial: true
      # mypy and lint-imports check the whole package, because a change in one file can break another.
      - id: mypy
        name: mypy
        entry: uv run mypy
        language: system
        files: ^(orchestration|benchmarks)/.*\.py$|^pyproject\.toml$
        pass_filenames: false
      - id: lint-imports
        name: lint-imports
        entry: uv run lint-imports --no-cache
        language: system
        files: ^orchestration/.*\.py$|^pyproject\.toml$
        pass_filenames: false
      - id: sqlfluff
        name: sqlfluff
        entry: uv run sqlfluff lint --disable-progress-bar
        language: system
        files: ^(models|dbt_project/tests)/.*\.sql$
        exclude: ^dbt_project/tests/generic/
        require_serial: true # each process would parse the whole dbt project
