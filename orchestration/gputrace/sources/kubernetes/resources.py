"""Which of Kubernetes' resources are GPUs. kube-state-metrics prints nvidia.com/gpu as nvidia_com_gpu."""

import re

# Intel's other resources, such as millicores and tiles, describe a share of one of these.
_GPU = re.compile(r"nvidia_com_(gpu|mig_\w+?)(_shared)?|amd_com_gpu|gpu_intel_com_(?!millicores|memory|tiles)\w+")
_MIG_PROFILE = re.compile(r"_mig_(?:\d+c_)?(\d+g)_(\d+gb)")
GPU_CORES = "nvidia_com_gpucores"  # HAMi's share of a card, in percent
MAY_BE_GPU = ".*(gpu|nvidia|amd_com).*"  # as a label matcher


def is_gpu(resource: str) -> bool:
    return bool(_GPU.fullmatch(resource)) and not resource.endswith("monitoring")


def is_unknown(resource: str) -> bool:
    """Whether it is named like a GPU, and is neither one that is counted nor a known part of one."""
    return not is_gpu(resource) and not re.match(r"nvidia_com_(gpucores|gpumem|priority)|gpu_intel_com_", resource)


def mig_profile(resource: str) -> str | None:
    """3g.40gb for nvidia_com_mig_3g_40gb."""
    found = _MIG_PROFILE.search(resource)
    return f"{found[1]}.{found[2]}" if found else None
