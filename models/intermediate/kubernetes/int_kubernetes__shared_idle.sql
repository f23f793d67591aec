{{ shared_idle_of(ref('int_kubernetes__host_spans')) }}
