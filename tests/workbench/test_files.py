import gzip
import io
import os
import pwd
import shutil
import tempfile
from datetime import date
from decimal import Decimal
from pathlib import Path

import pytest

from hyperdrive.workspaces.models import Project
from tests.console.api.conftest import api
from tests.console.management.conftest import command, local
from tests.workbench.webhdfs import WebHdfs
from workbench.browsing import files, previews

__all__ = ["api", "command", "local"]  # fixtures

AT = "folders/default/default/root"
CONTENT = bytes(range(256)) * 40


def connect(api, name="root", kind="folder", **settings):
    api.put(f"connections/default/default/{name}", {"kind": kind, **settings}, 201)


def put(api, path, content=CONTENT, status=204, **query):
    return api.put(f"{AT}/file", content, status, path=path, **query)


def get(api, path):
    answer = api.send("GET", f"{AT}/file", query={"path": path})
    content = b"".join(answer)
    assert answer.status_code == 200, content
    assert answer["Content-Type"] == "application/octet-stream"
    return content


def names(api, **query):
    page = api.get(AT, **query)
    return [each["name"] for each in page["items"]] + (
        names(api, **query | {"cursor": page["next"]}) if page["next"] else []
    )


@pytest.fixture
def disk(api, tmp_path):
    (root := tmp_path / "inside").mkdir()
    (tmp_path / "inside-secret").write_text("secret")
    connect(api, path=str(root))
    return root


@pytest.fixture
def hdfs(api, tmp_path):
    (tmp_path / "inside").mkdir()
    with WebHdfs(tmp_path) as data_node, WebHdfs(tmp_path, data_node) as name_node:
        connect(api, "cluster", "http", url=name_node.url, token="for the NameNode")
        connect(api, path="hdfs:///inside", connection="cluster", hdfs_user="etl")
        yield
    assert all(request.query["user.name"] == "etl" for request in name_node.requests)
    assert {request.headers.get("Authorization") for request in data_node.requests} == {None}


@pytest.fixture
def s3(api, bucket):
    bucket.put("inside-secret", b"secret")
    connect(api, "lake", bucket=bucket.name, **bucket.settings)
    connect(api, path=f"s3://{bucket.name}/inside", connection="lake")


@pytest.mark.parametrize("store", ["disk", "s3", "hdfs"])
def test_files_are_uploaded_listed_downloaded_renamed_and_deleted(api, request, store, monkeypatch):
    request.getfixturevalue(store)
    monkeypatch.setattr(files, "PAGE", 2)
    monkeypatch.setattr("workbench.browsing.stores.BLOCK", 4000)
    odd = "dt=1/a b+é%41?#.html"
    api.post(f"{AT}/folder", {"path": "dt=1"}, 204)
    for name in (odd, "b", "ba", "bb", "bc", "c"):
        put(api, name, CONTENT if name == odd else b"")
    assert names(api) == ["b", "ba", "bb", "bc", "c", "dt=1"]
    assert names(api, start="b") == ["b", "ba", "bb", "bc"]
    (entry,) = api.get(AT, path="dt=1")["items"]
    assert (entry["name"], entry["kind"], entry["size"]) == (odd[5:], "file", len(CONTENT))
    assert (get(api, odd), get(api, "b")) == (CONTENT, b"")

    assert "exists already" in put(api, odd, b"other", 409)
    assert "exists already" in api.post(f"{AT}/rename", {"path": "b", "to": odd}, 409)
    assert "not empty" in api.call("DELETE", f"{AT}/file", status=409, path="dt=1")
    put(api, "c", b"other", replace="true")
    api.post(f"{AT}/rename", {"path": odd, "to": "moved"}, 204)
    assert (get(api, "moved"), get(api, "c")) == (CONTENT, b"other")
    for path in ("dt=1", "b"):
        api.delete(f"{AT}/file", path=path)
    assert names(api) == ["ba", "bb", "bc", "c", "moved"]
    api.get(f"{AT}/file", status=404, path="b")

    for outside in ("../inside-secret", "x/../../inside-secret"):
        api.get(f"{AT}/file", status=422, path=outside)
        api.post(f"{AT}/rename", {"path": "c", "to": outside}, 422)
    api.get(f"{AT}/file", status=404, path="-secret")
    api.call("DELETE", f"{AT}/file", status=422, path="/")


def test_no_link_is_followed(api, disk):
    secret = disk.parent / "inside-secret"
    (disk / "file").symlink_to(secret)
    (disk / "folder").symlink_to(disk.parent)
    os.mkfifo(disk / "pipe")
    Path(os.fsdecode(bytes(disk) + b"/not-utf8-\xff")).touch()
    assert [each["kind"] for each in api.get(AT)["items"]] == ["other", "other", "file", "other"]
    for path in ("file", "folder/inside-secret", "pipe"):
        api.get(f"{AT}/file", status=422, path=path)
    api.get(f"{AT}/file", status=404, path=str(secret))
    api.get(AT, status=422, path="folder")
    put(api, "folder/new", status=422)
    put(api, "file", status=409, replace="true")
    api.post(f"{AT}/rename", {"path": "folder/inside-secret", "to": "taken"}, 422)
    api.delete(f"{AT}/file", path="file")
    assert (secret.read_text(), sorted(os.listdir(disk.parent))) == ("secret", ["inside", "inside-secret"])


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can act as another user")
def test_a_local_folder_is_opened_as_the_projects_os_user(api, request):
    root, nobody = Path(tempfile.mkdtemp()), pwd.getpwnam("nobody").pw_uid
    request.addfinalizer(lambda: shutil.rmtree(root))
    os.chown(root, nobody, -1)
    (root / "roots").touch(0o600)
    connect(api, path=str(root))
    Project.objects.update(os_user="nobody")
    assert "Permission denied" in api.get(f"{AT}/file", status=422, path="roots")
    put(api, "theirs")
    assert ((root / "theirs").stat().st_uid, get(api, "theirs"), names(api)) == (nobody, CONTENT, ["roots", "theirs"])


def test_a_read_only_root_is_only_read(api, tmp_path, local):
    (tmp_path / "kept").write_text("kept")
    connect(api, path=str(tmp_path), read_only=True)
    assert "kept" in local("folder", "list", "root").out
    for change in (("delete", "root", "kept"), ("put", "root", "new", tmp_path / "kept"), ("make", "root", "new")):
        assert "read-only" in local("folder", *change, code=1).err
    assert get(api, "kept") == b"kept"
    assert api.get("audit")["items"][0].items() >= {"action": "file.download", "target": "root/kept"}.items()


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", b'id,name\n1,"x,\ny"\n'),
        ("A.CSV", b'\xef\xbb\xbfid;name\r\n\r\n1;"x,\ny"'),
        ("a.tsv.gz", gzip.compress(b'id\tname\n1\t"x,\ny"\n', mtime=0)),
    ],
    ids=["plain", "as Excel saves it", "compressed"],
)
def test_csv_is_previewed_as_a_table(name, content):
    assert previews.of(name, io.BytesIO(content)) == ("", ["id", "name"], [["1", "x,\ny"]], "")


def test_a_long_or_binary_file_is_previewed_in_part_or_not_at_all():
    long = previews.of("a.txt.gz", io.BytesIO(gzip.compress("\N{SNOWMAN}".encode() * 10**6)))
    assert (set(long.text), long.note) == ({"\N{SNOWMAN}"}, "The first 128 KiB.")
    assert len(previews.of("a.csv", io.BytesIO(b"n\n" + b"1\n" * 10**6)).rows) == 100
    assert "no preview" in previews.of("a.bin", io.BytesIO(CONTENT)).note


def test_parquet_is_previewed_with_its_types():
    pyarrow, parquet = pytest.importorskip("pyarrow"), pytest.importorskip("pyarrow.parquet")
    table = {"price": [Decimal("1.10"), None] * 100, "day": [date(2024, 2, 29)] * 200, "tags": [["a"]] * 200}
    parquet.write_table(pyarrow.table(table), file := io.BytesIO())
    shown = previews.of("part-0", io.BytesIO(file.getvalue()))
    assert (shown.columns, shown.note) == (["price", "day", "tags"], "100 of 200 rows.")
    assert shown.rows[:2] == [(Decimal("1.10"), date(2024, 2, 29), '["a"]'), (None, date(2024, 2, 29), '["a"]')]
    assert "cannot be read" in previews.of("cut", io.BytesIO(file.getvalue()[:-9])).note
