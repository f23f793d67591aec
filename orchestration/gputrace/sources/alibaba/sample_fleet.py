"""A made-up fleet and the rows that it would give, with the real trace's columns, types and traps."""

import numpy as np
import pyarrow as pa

from gputrace.sources.sampling import skewed_choice, weighted_choice

# GPU model: share of servers, GPUs, cores, GiB a GPU
MODELS = {
    "A10": (30, 1, 128, 24),
    "L20": (18, 4, 128, 48),
    "H20": (14, 8, 192, 96),
    "XPU-A": (12, 8, 192, 96),
    "A100": (7, 8, 128, 80),
    "H800": (5, 8, 192, 80),
    "A30": (8, 2, 96, 24),
    "H20-141GB": (2, 8, 192, 141),
    "XPU-E": (2, 16, 192, 96),
}
# Job type: share of a server's places, median life in hours, mean utilisation, share at low priority
JOB_TYPES = {
    "online_inference": (50, 20, 22, 0.03),
    "offline_inference": (26, 1.5, 48, 0.7),
    "training": (17, 4, 62, 0.15),
    "dev": (4, 60, 6, 0.02),
    "other": (2, 3, 20, 0.3),
    "unknown": (1, 3, 20, 0.3),
}
MODEL_TYPES = {"genai": 45, "rec": 22, "cv": 10, "embedding": 6, "dev": 4, "unknown": 13}
PRIORITIES = ["HP", "LP", "Other"]
DETAIL_FROM_DAY = 109
OCCUPANCY = 0.75
_HEX_PAIRS = np.frombuffer(bytes(range(256)).hex().encode(), np.uint16)


class Fleet:
    """Servers with places for pods. A place keeps its size and kind, and a new pod takes it when the last one ends."""

    def __init__(self, rows_an_hour: int, gpu_share: float, seed: int) -> None:
        self.rows_an_hour, self.seed = rows_an_hour, seed
        random = np.random.default_rng([seed, 0])
        wanted = max(1, int(rows_an_hour * gpu_share / OCCUPANCY))
        shares, gpus, cores, memory = np.array(list(MODELS.values())).T
        model = weighted_choice(random, dict(enumerate(shares)), wanted)
        size = np.minimum(weighted_choice(random, {0.25: 3, 0.5: 5, 1: 52, 2: 12, 4: 10, 8: 18}, wanted), gpus[model])
        places = (gpus[model] / size).astype(int)
        count = int(np.searchsorted(np.cumsum(places), wanted)) + 1
        self.model, self.gpus, self.cores = model[:count], gpus[model[:count]], cores[model[:count]]
        self.cluster = skewed_choice(random, min(17, 2 + count // 200), count)
        self.switch = self.cluster * count + random.integers(0, 1 + count // 150, count)
        self.server_ids = self.ids(1, np.arange(count))

        # GPU places lie scattered among the CPU-only ones, as in the real files.
        on_gpus = np.repeat(np.arange(count), places[:count])
        order = random.permutation(len(on_gpus) + rows_an_hour)
        self.server = np.concatenate([on_gpus, random.integers(0, count, rows_an_hour)])[order]
        self.has_gpus, total = order < len(on_gpus), len(order)
        self.request = np.where(self.has_gpus, size[self.server], 0)
        self.gpu_bytes = (self.request * memory[self.model[self.server]] * 2**30).astype(np.int64)
        shares, life, self.utilisation, low = np.array(list(JOB_TYPES.values())).T
        usual_job = weighted_choice(random, dict(enumerate(shares)), count)[self.server]
        any_job = weighted_choice(random, dict(enumerate(shares)), total)
        self.job = np.where(self.has_gpus, np.where(random.random(total) < 0.8, usual_job, any_job), len(shares) - 1)
        self.priority = np.where(random.random(total) < np.where(self.has_gpus, 0.02, 0.8), 2, 0)
        self.priority[random.random(total) < low[self.job]] = 1
        self.model_type = weighted_choice(random, dict(enumerate(MODEL_TYPES.values())), total)
        self.model_type[~self.has_gpus] = len(MODEL_TYPES) - 1
        self.life = np.ceil(life[self.job] * random.lognormal(0, 0.8, total)).astype(np.int64)
        self.cpu = np.where(self.has_gpus, self.request * random.choice([4, 8, 12, 16], total), 0)
        self.cpu += ~self.has_gpus * random.integers(1, 12, total) / 4
        self.delay = np.minimum(random.lognormal(1, 2, total), 86_399).astype(np.int64)
        self.has_telemetry = self.has_gpus & (random.random(total) > 0.27)
        workloads = 1 + len(on_gpus) // 6
        self.workload = skewed_choice(random, workloads, total, 0.7)
        self.workload_ids, self.lacks_workload = self.ids(2, np.arange(workloads)), random.random(total) < 0.3

    def ids(self, kind: int, numbers: np.ndarray) -> pa.Array:
        """32 hex characters for each number, different for different numbers."""
        first = _scrambled(numbers.astype(np.uint64) + _scrambled(np.array([self.seed * 8 + kind + 1], np.uint64)))
        text = _HEX_PAIRS[np.stack([first, _scrambled(first)], axis=1).view(np.uint8)]
        offsets = np.arange(len(numbers) + 1, dtype=np.int32) * 32
        return pa.StringArray.from_buffers(len(numbers), pa.py_buffer(offsets), pa.py_buffer(text))

    def servers(self, day: int, hour: int) -> pa.Table:
        switches = self.ids(4, self.switch) if day >= DETAIL_FROM_DAY else pa.nulls(len(self.switch))
        return pa.table(
            {
                "server_id": self.server_ids,
                "cluster_id": self.ids(3, self.cluster),
                "asw_id": switches,
                "gpu_spec_public": _labels(list(MODELS), self.model),
                "gpu_count": self.gpus,
                "cpu_capacity_cores": self.cores,
            }
        )

    def network(self, day: int, hour: int) -> pa.Table:
        random = np.random.default_rng([self.seed, 1, day, hour])
        ids = pa.concat_arrays([self.server_ids, self.ids(5, np.arange(2))])  # two have no server row
        received, sent = random.lognormal([[-1.5], [-2.5]], 2, (2, len(ids)))
        rows = pa.table({"server_id": ids, "rx_gibps_avg": received, "tx_gibps_avg": sent})
        return rows.filter(random.random(len(ids)) < 0.9)

    def pods(self, day: int, hour: int) -> pa.Table:
        random = np.random.default_rng([self.seed, 2, day, hour])
        daytime = np.sin((hour - 8) / 24 * 2 * np.pi)
        busy = OCCUPANCY + daytime * np.where(self.job == 0, 0.15, -0.08)
        taken = np.flatnonzero(self.has_gpus & (random.random(len(busy)) < busy))
        taken = np.concatenate([taken, taken[: len(taken) // 2000 + 1]])[: self.rows_an_hour]  # some keys repeat
        place = np.sort(np.concatenate([taken, np.flatnonzero(~self.has_gpus)[: self.rows_an_hour - len(taken)]]))
        count, server, request = len(place), self.server[place], self.request[place]
        generation, age = np.divmod(24 * day + hour + place, self.life[place])
        job, is_read = self.job[place], self.has_telemetry[place]
        is_standby = (job == 0) & (day >= DETAIL_FROM_DAY) & (random.random(count) < 0.12 - 0.08 * daytime)
        is_idle = is_standby | (random.random(count) < np.where(job == 3, 0.6, 0.12))
        utilisation = ~is_idle * np.minimum(self.utilisation[job] * random.uniform(0.1, 1.9, count), 100)
        is_ready = random.random(count) > 0.04
        columns = {
            "pod_id": self.ids(0, place * 10_000 + generation % 10_000),
            "workload_id": _labels(self.workload_ids, self.workload[place], self.lacks_workload[place]),
            "server_id": _labels(self.server_ids, server),
            "cluster_id": _labels(self.ids(3, np.arange(self.cluster.max() + 1)), self.cluster[server]),
            "state_public": _labels(["Unknown", "Standby"], is_standby),
            "gpu_spec_public": _labels(list(MODELS), self.model[server]),
            "server_gpu_count": self.gpus[server],
            "server_cpu_capacity_cores": self.cores[server],
            **self._kinds(place),
            "gpu_mem_request": self.gpu_bytes[place],
            "cpu_request_cores": self.cpu[place],
            "used_gpu_hours": request * np.where(age == 0, random.integers(1, 61, count) / 60, 1),
            "avg_gpu_sm_util": pa.array(utilisation * request, mask=~is_read),
            "avg_gpu_mem_gib": pa.array(self.gpu_bytes[place] / 2**30 * random.random(count), mask=~is_read),
            "avg_cpu_request_util": random.random(count) ** 2 * 1.3,
            "avg_memory_util": random.random(count) ** 1.5,
            "ready_status": is_ready,
            "schedule_delay_sec": self.delay[place],
            "ready_delay_sec": np.where(is_ready, self.delay[place] + 5, -1),
        }
        if (day, hour) == (5, 6):  # the hour whose types drift
            columns |= dict.fromkeys(("gpu_request", "gpu_mem_request", "used_gpu_hours"), np.zeros(count, np.int64))
            columns |= dict.fromkeys(("avg_gpu_sm_util", "avg_gpu_mem_gib"), pa.nulls(count))
        return pa.table(columns)

    def spans(self, first: int, count: int) -> pa.Table:
        """Rows of the execution summary. A tenth are further spans of a pod, and the first pods are in `pods` too."""
        random = np.random.default_rng([self.seed, 3, first])
        places = np.flatnonzero(self.has_gpus)
        turnover = 1 / self.life[places]
        place = random.choice(places, count, p=turnover / turnover.sum())
        pod = -1 - first - np.arange(count)
        if first == 0:
            known = place[: min(count // 4, len(places))] = places[: count // 4]
            pod[: len(known)] = known * 10_000 + (24 * DETAIL_FROM_DAY + known) // self.life[known] % 10_000
        repeats = np.flatnonzero(random.random(count) < 0.105)
        earlier = (random.random(len(repeats)) * repeats).astype(int)
        pod[repeats], place[repeats] = pod[earlier], place[earlier]
        server, is_ready = self.server[place], random.random(count) > 0.2
        delay = np.where(random.random(count) < 0.05, -1, self.delay[place])
        return pa.table(
            {
                "pod_id": self.ids(0, pod),
                "workload_id": _labels(self.workload_ids, self.workload[place], random.random(count) < 0.8),
                "server_id": _labels(self.server_ids, server, random.random(count) < 0.01),
                "gpu_spec_public": _labels(list(MODELS), self.model[server]),
                **self._kinds(place),
                "duration_hours": np.round(self.life[place] * random.lognormal(-1, 1.3, count) * 3600) / 3600,
                "schedule_delay_sec": delay,
                "ready_delay_sec": np.where(is_ready, self.delay[place] + 5, -1),
                "ready_status": is_ready,
                "schedule_status": delay >= 0,
            }
        )

    def _kinds(self, place: np.ndarray) -> dict[str, pa.Array]:
        return {
            "priority_class": _labels(PRIORITIES, self.priority[place]),
            "job_type_public": _labels(list(JOB_TYPES), self.job[place]),
            "model_type_public": _labels(list(MODEL_TYPES), self.model_type[place]),
            "is_genai_request": pa.array(self.model_type[place] == 0),
            "gpu_request": pa.array(self.request[place]),
        }


def _labels(names: list[str] | pa.Array, indices: np.ndarray, missing: np.ndarray | None = None) -> pa.Array:
    return pa.DictionaryArray.from_arrays(pa.array(indices.astype(np.int32), mask=missing), pa.array(names))


def _scrambled(numbers: np.ndarray) -> np.ndarray:
    """A one-to-one mixing of 64-bit integers (SplitMix64's finaliser)."""
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        numbers = (numbers ^ (numbers >> np.uint64(shift))) * np.uint64(factor)
    return numbers ^ (numbers >> np.uint64(31))
