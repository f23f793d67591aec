import pytest

from gputrace.sources.alibaba.sample import write_days
from support.alibaba import member, pod, server, span, unpacked
from support.homes import build

SERVING = {"job_type_public": "online_inference"}
# Day 111 is small enough to work out on paper. Hour 10 has all three tables, and hour 11 only the inventory.
BY_HAND = {
    member("pod_hourly", 111, 10): [
        pod("twice", 2.0, 1.0, avg_gpu_sm_util=100.0, cpu_request_cores=8.0),
        pod("twice", 2.0, 0.5, avg_gpu_sm_util=0.0, cpu_request_cores=8.0),
        pod("unread", 0.25, cpu_request_cores=4.0),
        pod("gone", 1.0, 0.0, priority_class="LP"),
        pod("cpu", 0.0, cpu_request_cores=40.0),
        pod("standby", 2.0, server_id="s2", state_public="Standby", avg_gpu_sm_util=0.0, **SERVING),
        pod("borrower", 3.0, server_id="s2", priority_class="LP", avg_gpu_sm_util=330.0),
    ],
    member("server_hourly", 111, 10): [
        server("s1", 4),
        server("s2", 16, 98),
        server("s1"),
        server("s3", 1, asw_id=None),
    ],
    member("server_hourly", 111, 11): [server("s1")],
    member("network_hourly", 111, 10): [
        {"server_id": name, "rx_gibps_avg": received, "tx_gibps_avg": 0.5}
        for name, received in (("s1", 1.0), ("s1", 2.0), ("unlisted", 4.0))
    ],
    member("job_execution_summary"): [
        span("twice", 2.0, 0.5, schedule_delay_sec=-1),
        span("once", 0.5, 1.0, schedule_delay_sec=7, model_type_public="unknown"),
        span("twice", 4.0, 0.0005, schedule_delay_sec=30),
        span("cpu", 0.0, 2e5),
        span("long", 1.0, 2e5, **SERVING),
    ],
}


@pytest.fixture(scope="session")
def trace(built_once):
    """`input/` holds three generated days and the one by hand, and `home/` is built from it in one go."""

    def make(folder):
        write_days(folder / "input", (5, 109, 110), 24 * 2500, gpu_share=0.8, hours=(6, 10, 23), zipped=False)
        build(folder / "home", "alibaba", unpacked(folder / "input", BY_HAND))

    return built_once("alibaba", make)
