"""Reads sacct exports, GPU logs and small tables into raw rows. `partition.py` is the entry point."""
