"""Medians of times that the edge of the data cuts short. `int_job_summary` has the same rule for `trace_summary`."""

from gputrace.findings.charts import Row
from gputrace.findings.wording import Over


def median_sql(name: str, rows: str, by: str, value: str, is_censored: str) -> str:
    """A subquery of the Kaplan-Meier median, as `{name}_s`.

    Where more than half are still going on when the data ends, that is NULL and `{name}_over_s` is its lower bound.
    """
    return f"""(
        select {by}, min(amount) filter (going_on <= 0.5 + 1e-9) as low,
            (low + coalesce(min(amount) filter (going_on < 0.5 - 1e-9), low)) / 2 as {name}_s,
            if(low is null, max(amount), null) as {name}_over_s
        from (
            select *, product(1 - ended / at_risk) over (partition by {by} order by amount) as going_on
            from (
                select {by}, {value} as amount, count(*) filter (not ({is_censored})) as ended,
                    sum(count(*)) over (partition by {by} order by {value} desc) as at_risk
                from {rows} where {value} is not null group by {by}, {value}
            )
        ) group by {by}
    )"""


def with_bounds(row: Row, *names: str) -> Row:
    """Put each unreached median's lower bound in its place, marked so that it is printed as one."""
    return row | {f"{name}_s": Over(bound) for name in names if (bound := row[f"{name}_over_s"]) is not None}
