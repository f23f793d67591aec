"""The file of nodes that Tiresias's simulator needs beside a trace."""

import math
from collections import Counter
from pathlib import Path

from gputrace.exports.replay import Replay
from gputrace.progress import count_text
from gputrace.studies.replay.hardware import OTHERS, Node
from gputrace.studies.replay.sizing import GPUS_PER_NODE, known_hardware
from gputrace.window import Window

HEADER = "num_switch,num_node_p_switch,num_gpu_p_node,num_cpu_p_node,mem_p_node"
# Tiresias gives every job needs of its own making. A node with less than these would never run a large job.
CPUS_FOR_A_GPU, GB_FOR_A_GPU, GB_FOR_EACH_OF_THE_JOBS_GPUS = 6, 11, 0.1


def write_cluster_spec(replay: Replay, path: Path) -> str:
    """Return a sentence about it. Tiresias has one size of node, so all GPUs go onto the size that has most of them."""
    [(first_s, last_s, widest)] = replay.connection.execute(
        "select min(arrived_s), max(arrived_s), (select max(gpus) from replay)"
        " from chosen_jobs semi join replay using (job_key)"
    ).fetchall()
    nodes, origins = list[Node](), dict[str, None]()
    for cluster in replay.clusters:
        hardware = known_hardware(replay.connection, replay.source, cluster, Window(first_s, last_s + 1))
        origins[hardware.sized_by] = None
        if (name := replay.selection.virtual_cluster) is None:
            nodes += hardware.nodes
        else:
            queue = hardware.queues.get(name, hardware.queues.get(OTHERS, []))
            nodes += [node for node in queue if node.partitions is None or name in node.partitions]
    counts = Counter(node.gpus for node in nodes)
    size = max(counts, key=lambda size: size * counts[size], default=GPUS_PER_NODE)
    typical = next((node for node in nodes if node.gpus == size), Node("", ()))
    own_count = round(sum(node.gpus for node in nodes) / size)
    count = max(own_count, math.ceil(widest / size))
    cpus = max(int(typical.cpu_cores or 0), CPUS_FOR_A_GPU * size)
    memory_gb = max(
        int(typical.memory_gib or 0), math.ceil(size * (GB_FOR_A_GPU + GB_FOR_EACH_OF_THE_JOBS_GPUS * widest))
    )
    path.write_text(f"{HEADER}\n1,{count},{size},{cpus},{memory_gb}\n")
    sentence = (
        f"{path.name} has {count_text(count, 'node')} of {count_text(size, 'GPU')}, from {' and '.join(origins)}."
    )
    if len(counts) > 1:
        sentence += " The real nodes differ in size."
    if count > own_count:
        sentence += f" That is {count - own_count:,} more than those GPUs make, so that the widest job fits."
    if cpus > (typical.cpu_cores or 0) or memory_gb > (typical.memory_gib or 0):
        sentence += " Their CPUs and memory are what Tiresias needs, and not the real ones."
    return sentence
