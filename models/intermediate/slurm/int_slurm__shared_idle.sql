{{ shared_idle_of(ref('int_slurm__host_spans')) }}
