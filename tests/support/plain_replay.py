"""The replay's rules, written as plainly and slowly as they read. Jobs are (submit, GPUs, run time), by arrival."""


def place(free, size, gpus):
    nodes = range(len(free))
    if gpus <= size:
        fitting = [node for node in nodes if free[node] >= gpus]
        return {min(fitting, key=free.__getitem__): gpus} if fitting else None
    whole, remainder = divmod(gpus, size)
    taken = dict.fromkeys([node for node in nodes if free[node] == size][:whole], size)
    others = [node for node in nodes if node not in taken and free[node] >= remainder]
    if len(taken) < whole or (remainder and not others):
        return None
    return taken | ({max(others, key=free.__getitem__): remainder} if remainder else {})


def replay(jobs, nodes, size, priority=None):
    """Each job's first start, end and preemptions. With no `priority` it is srtf."""
    free, left, held = [size] * nodes, [run for _, _, run in jobs], {}
    starts, ends, preemptions = {}, {}, [0] * len(jobs)

    def stop(job):
        for node, gpus in held.pop(job).items():
            free[node] += gpus

    def start(job):
        if placement := place(free, size, jobs[job][1]):
            held[job] = placement
            starts.setdefault(job, now)
            for node, gpus in placement.items():
                free[node] -= gpus
        return placement

    now = -1
    while len(ends) < len(jobs):
        now += 1
        for job in list(held):
            left[job] -= 1
            if not left[job]:
                stop(job)
                ends[job] = now
        if now not in ends.values() and now not in [submit for submit, _, _ in jobs]:
            continue
        present = [job for job, (submit, _, _) in enumerate(jobs) if submit <= now and job not in ends]
        if priority:
            all(start(job) for job in sorted(present, key=priority.__getitem__) if job not in held)
            continue
        budget, chosen = nodes * size, []
        for job in sorted(present, key=left.__getitem__):
            if jobs[job][1] <= budget:
                budget -= jobs[job][1]
                chosen.append(job)
        for job in set(held) - set(chosen):
            stop(job)
            preemptions[job] += 1
        for job in (job for job in chosen if job not in held):
            start(job)
    return [(starts[job], ends[job], preemptions[job]) for job in range(len(jobs))]


def backfill(jobs, sizes, whole_nodes=False, depth=500):
    """Each job's start under EASY, worked out afresh at each moment.

    Jobs are (submit, nodes, GPUs and CPUs on each, run time, limit), and `sizes` has each node's GPUs and CPUs. With
    `whole_nodes`, a job takes the first nodes with room and a reservation leaves nothing spare, as on Slurm.
    """
    starts, held, nodes = {}, {}, range(len(sizes))

    def free(node, at=None):
        staying = [job for job, own in held.items() if node in own and (at is None or starts[job] + jobs[job][5] > at)]
        return [sizes[node][part] - sum(jobs[job][2 + part] for job in staying) for part in (0, 1)]

    def covers(room, job):
        return room[0] >= jobs[job][2] and room[1] >= jobs[job][3]

    def start(job, spare):
        fitting = [node for node in nodes if covers(free(node), job) and covers(spare.get(node, sizes[node]), job)]
        if len(fitting) >= jobs[job][1]:
            held[job] = sorted(fitting, key=lambda node: 0 if whole_nodes else free(node)[0])[: jobs[job][1]]
            starts[job] = now
        return job in held

    def reserve(job):
        kept = sorted((node for node in nodes if covers(free(node), job)), key=lambda node: free(node)[0])
        for ending in sorted(held, key=lambda other: starts[other] + jobs[other][5]):
            at = starts[ending] + jobs[ending][5]
            kept += [node for node in held[ending] if node not in kept and covers(free(node, at), job)]
            if len(kept) >= jobs[job][1]:
                rooms = {node: free(node, at) for node in kept[: jobs[job][1]]}
                spare = {node: [room[0] - jobs[job][2], room[1] - jobs[job][3]] for node, room in rooms.items()}
                return at, {node: [0, 0] if whole_nodes else room for node, room in spare.items()}
        raise AssertionError("the job fits nowhere")

    now = -1
    while len(starts) < len(jobs):
        now = min([job[0] for job in jobs if job[0] > now] + [starts[job] + jobs[job][4] for job in held])
        for job in [job for job in held if starts[job] + jobs[job][4] == now]:
            del held[job]
        waiting = [job for job in range(len(jobs)) if jobs[job][0] <= now and job not in starts]
        while waiting and start(waiting[0], {}):
            waiting.pop(0)
        if not waiting:
            continue
        until, spare = reserve(waiting[0])
        for job in waiting[1:depth]:
            outlasts = now + jobs[job][5] > until
            if start(job, spare if outlasts else {}) and outlasts:
                for node in set(held[job]) & set(spare):
                    spare[node] = [spare[node][0] - jobs[job][2], spare[node][1] - jobs[job][3]]
    return [starts[job] for job in range(len(jobs))]
