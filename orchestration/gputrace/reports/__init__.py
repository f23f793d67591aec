"""The static site under `<home>/reports/`: findings, data quality and the data dictionary."""
