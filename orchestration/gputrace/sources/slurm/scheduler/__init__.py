"""What Slurm's priority is worked out from: its configuration, and the accounts' shares, the partitions and the QOS."""
