import os
import tempfile
from pathlib import Path

import pytest

from hyperdrive.connectors import kinds
from hyperdrive.connectors.base import Unreachable
from hyperdrive.connectors.presence import ANY, Sought, exist
from tests.runs.spark.fakes import NameNode
from tests.support.databases import mariadb, postgresql, sqlite  # noqa: F401

FILES = ["sales/dt=1/part-0.csv", "sales/dt=1/_SUCCESS", "sales/dt=2/.part-0.csv", "sales/a b?#/x"]
EXPECTED = {
    "sales/dt=1/_SUCCESS": True,
    "sales/dt=1": True,
    "sales/dt=1/": True,
    "sales/a b?#/x": True,
    f"sales/dt=1/part{ANY}0{ANY}.csv": True,
    f"sales/dt={ANY}": True,
    "sales/dt=": False,
    "sales/dt=1/_SUCC": False,
    "sales/dt=1/*": False,
    f"sales/dt=2/{ANY}.csv": False,
    f"sales/dt=3/{ANY}": False,
}


def found(root, connector=None, os_user=""):
    return dict(
        zip(EXPECTED, exist([Sought(f"{root}/{path}", {}) for path in EXPECTED], connector, os_user), strict=True)
    )


@pytest.fixture
def folder():
    with tempfile.TemporaryDirectory() as name:  # which, unlike tmp_path, another user can be let into
        for file in FILES:
            Path(name, file).parent.mkdir(parents=True, exist_ok=True)
            Path(name, file).touch()
        yield Path(name)


def test_local_paths(folder):
    assert found(folder) == EXPECTED


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can act as another user")
def test_a_folder_that_the_os_user_cannot_read_is_unknown_and_not_missing(folder):
    with pytest.raises(Unreachable, match="Permission denied"):
        found(folder, os_user="nobody")
    folder.chmod(0o755)
    assert found(folder, os_user="nobody") == EXPECTED


def test_hdfs_paths(folder):
    with NameNode(folder) as server:
        assert found("hdfs://cluster", kinds.parse({"kind": "http", "url": server.url})) == EXPECTED
    with NameNode(folder, standby=True) as server, pytest.raises(Unreachable, match="403"):
        found("hdfs://", kinds.parse({"kind": "http", "url": server.url}))


def test_s3_paths(bucket):
    for file in FILES:
        bucket.put(file)
    assert found(f"s3://{bucket.name}", bucket.connector) == EXPECTED


@pytest.mark.parametrize("kind", ["postgresql", "mariadb", "sqlite"])
def test_tables_and_partitions(request, kind):
    database = request.getfixturevalue(kind)
    database.run("CREATE TABLE present (dt varchar(8), hour int)", "INSERT INTO present VALUES ('20240301', 9)")
    connector = kinds.parse(database.settings)
    sought = [
        Sought("present", {}),
        Sought("present", {"dt": "20240301", "hour": "09"}),
        Sought("present", {"dt": "20240301", "hour": "10"}),
        Sought("present", {"dt": "' OR '1' = '1"}),
        Sought("absent", {"dt": "1"}),
        Sought("nowhere.present", {}),
    ]
    assert exist(sought, connector) == [True, True, False, False, False, False]
    with pytest.raises(ValueError, match="dtt"):
        exist([Sought("present", {"dtt": "dtt"})], connector)
    with pytest.raises(Unreachable, match="not the name of a table"):
        exist([Sought("present; drop table present", {})], connector)
