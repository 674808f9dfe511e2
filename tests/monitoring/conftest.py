from tests.runs.conftest import bench  # noqa: F401
from tests.runs.notifications.conftest import post, receiver  # noqa: F401
