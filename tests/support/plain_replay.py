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
