"""Deleting the plans of scripts, debug runs and inline subflows once their last run is gone.

A plan that was ever released stays, as its version does, so a workflow's run starts without a lock on its plan.
Any other run stores its plan in the transaction that makes it, and so holds that plan's lock until it can be seen.
"""

from django.db import connection, transaction

UNUSED = "NOT released AND NOT EXISTS (SELECT FROM archive_anyrun WHERE workflow_id IS NULL AND plan_id = plan.id)"


def delete_plans() -> None:
    # Not prepared: each is one pass over these runs, for which the planner needs the sizes of the day.
    with transaction.atomic(), connection.cursor() as cursor:
        cursor.execute(f"SELECT id FROM workflows_plan plan WHERE {UNUSED} FOR UPDATE SKIP LOCKED")
        if locked := [plan for (plan,) in cursor]:
            # Asked again, since a run may have been committed between that statement's snapshot and its lock.
            cursor.execute(f"DELETE FROM workflows_plan plan WHERE id = ANY(%s) AND {UNUSED}", [locked])
