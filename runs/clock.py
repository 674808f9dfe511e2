"""The database's clock, which all hosts share."""

from datetime import datetime

from hyperdrive import sql

NOW = sql.Statement("SELECT clock_timestamp() AS now")


def now() -> datetime:
    moment: datetime = sql.query(NOW)[0].now
    return moment
