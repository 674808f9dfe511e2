from datetime import UTC, datetime

import pytest
from django.db import connection, transaction


@pytest.mark.parametrize("zone", ["UTC", "Asia/Tokyo"])
@pytest.mark.parametrize("kind", ["cursor", "chunked_cursor"])
def test_a_time_is_read_as_the_same_instant_in_a_session_of_any_zone(admin, zone, kind):
    with transaction.atomic():
        connection.cursor().execute("SET LOCAL timezone = %s", [zone])
        with getattr(connection, kind)() as cursor:
            cursor.execute("SELECT '2020-02-29 12:00Z'::timestamptz")
            assert cursor.fetchone() == (datetime(2020, 2, 29, 12, tzinfo=UTC),)
