"""Limits on input, far above anything in the real traces, so that a wrong file is refused quickly."""

MAX_LINE_BYTES = 1_000_000
MAX_JSON_DEPTH = 32
MAX_JSON_RECORD_BYTES = 50_000_000
MAX_MEMBER_BYTES = 200 * 10**9
# A member may unpack to this many times its archive, or to the floor. The real traces stay under 10.
MAX_UNPACK_RATIO = 200
UNPACK_FLOOR_BYTES = 256_000_000
