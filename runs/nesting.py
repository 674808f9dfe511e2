"""A job's place among inline subflows. Their runs have no workflow, and belong to that of the run around them."""

from typing import Any

from hyperdrive import sql

CHAIN = sql.Statement("""
    WITH RECURSIVE chain AS (
        SELECT NULL::bigint AS id, %(job)s::bigint AS above, 0 AS depth
        UNION ALL
        SELECT above, (
            SELECT parent_job_id FROM runs_run
            WHERE id = (SELECT run_id FROM runs_jobrun WHERE id = chain.above) AND coalesce(workflow_id, 0) = 0
        ), depth + 1 FROM chain WHERE above IS NOT NULL)
    SELECT job.*, run.* FROM chain,
    LATERAL (SELECT id, run_id, name, item, value, started_at FROM runs_jobrun WHERE id = chain.id LIMIT 1) job,
    LATERAL (
        SELECT workflow_id, plan_id, logical_time, trigger, quiet FROM runs_run WHERE id = job.run_id LIMIT 1) run
    ORDER BY depth DESC
""")


def chain(job_id: int) -> list[Any]:
    """The subflow jobs around this job, outermost first, and then itself. Each row has some columns of its run too."""
    return sql.query(CHAIN, job=job_id)
