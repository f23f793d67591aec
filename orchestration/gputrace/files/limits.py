"""Limits on input, far above anything in the real traces, so that a wrong file is refused quickly."""

MAX_LINE_BYTES = 1_000_000
MAX_JSON_DEPTH = 32
MAX_JSON_RECORD_BYTES = 50_000_000
MAX_MEMBER_BYTES = 200 * 10**9
# A member may unpack to this many times its archive, or to the floor. The real traces stay under 10.
MAX_UNPACK_RATIO = 200
UNPACK_FLOOR_BYTES = 256_000_000

# The hourly marts have a row for each node and hour of a span, so one absurd job could fill the memory.
MAX_SPAN_YEARS = 5  # a wait too
MAX_STATED_YEARS = 100  # for a span that has a duration and no times, and so is never split by hour
MAX_JOB_GPUS = 200_000
MAX_JOB_NODES = 16_384
MAX_NODE_HOURS = 10_000_000
MAX_NODE_LIST_BYTES = 64_000_000  # of the names that the node lists in one block of an export stand for
