"""The database's clock, and the bell that wakes the schedulers."""

from datetime import datetime

from hyperdrive import sql
from runs.clock import NOW as NOW
from runs.clock import now as now

CHANNEL = "hyperdrive_sensors"
RING = sql.Statement(f"SELECT pg_notify('{CHANNEL}', '')")

# Each scheduler gives its listening connection this name, so the server knows how long one has been on duty.
# A pause of all scheduling takes every one off duty.
ON_DUTY = "hyperdrive scheduler"
DUTY_SINCE = sql.Statement(f"""
    SELECT greatest(coalesce(min(backend_start), clock_timestamp()), (SELECT max(resumed_at) FROM maintenance_pause))
        AS since
    FROM pg_stat_activity WHERE application_name = '{ON_DUTY}' AND datname = current_database()
""")


def on_duty_since() -> datetime:
    moment: datetime = sql.query(DUTY_SINCE)[0].since
    return moment


def ring() -> None:
    """Wake every scheduler when this transaction commits."""
    sql.write(RING)
