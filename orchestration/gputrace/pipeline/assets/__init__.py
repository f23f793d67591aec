"""The build as Dagster assets. The command line and the UI run the same ones."""
