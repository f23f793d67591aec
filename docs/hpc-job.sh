#!/bin/sh
# Tells dcgm-exporter which Slurm job holds each GPU. It is both the Prolog and the Epilog; prometheus.md has the set-up.
# The exporter reads one file for each GPU, named by the GPU's number, with one job id on each line.
FOLDER=/run/dcgm-jobs

PATH=/usr/sbin:/usr/bin:/sbin:/bin
# Slurm drains a node whose prolog or epilog fails, and a missing label is not worth that.
trap 'exit 0' EXIT
umask 022
mkdir -p "$FOLDER" && cd "$FOLDER" || exit

# Jobs that share a GPU may start and end at the same moment.
exec 9<.
flock --wait 10 9 || exit

# A requeued job keeps its id, so the prolog also clears what a failed epilog left behind.
for file in [0-9]*; do
  [ -f "$file" ] && sed -i "/^$SLURM_JOB_ID\$/d" "$file"
done

[ "$SLURM_SCRIPT_CONTEXT" = prolog_slurmd ] || exit
# Under MIG, Slurm numbers the slices and the exporter the cards, so a label would land on the wrong GPU.
ls -d /proc/driver/nvidia/capabilities/gpu*/mig/gi* >/dev/null 2>&1 && exit
for gpu in $(echo "$SLURM_JOB_GPUS" | tr , ' '); do
  echo "$SLURM_JOB_ID" >>"$gpu"
done
