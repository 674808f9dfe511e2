import io
import stat
import zipfile

import pytest
import yaml

from hyperdrive.errors import Refused
from tests.support.offline import run_offline
from tests.workflows.formats.samples import FLOW2, convert, export, said
from workflows.formats import archives, sources
from workflows.formats.sources import Source

PROJECTS = {
    "flow 1.0": {
        "a.job": "# 中文注释\ntype=command\ncommand=sh bin/a.sh \\\n    ${x} 你好\n",
        "sub/b.job": "type=noop\ndependencies=a\n",
        "p.properties": "x=1\nretries=2\nretry.backoff=10\n",
    },
    "flow 2.0": FLOW2
    | {"a.flow": "# 中文注释\nnodes:\n  - name: a\n    type: command\n    config:\n      command: é\n"},
    "flows.xml": {
        "any.xml": '<!-- 中文 -->\n<flows>\n<flow name="f"><job name="a"><command>é\n</command></job></flow></flows>'
    },
    "export": {"a.json": export("a"), "more/no suffix": export("b")},
}
SAVED = {
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "bom": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "trailing spaces": lambda text: text.replace("\n", "  \n").encode(),
    "blank lines": lambda text: f"\n\n{text}\n\n".encode(),
}


def zipped(entries):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in entries:
            archive.writestr(name, data)
    return buffer.getvalue()


def result(given):
    return [document for _, document in convert(given).documents]


@pytest.mark.parametrize("way", SAVED)
@pytest.mark.parametrize("project", PROJECTS)
def test_a_file_as_people_save_it_gives_the_same_as_a_clean_one(project, way):
    files = PROJECTS[project]
    assert result({path: SAVED[way](text) for path, text in files.items()}) == result(files)


@pytest.mark.parametrize("project", ["flow 1.0", "flow 2.0"])
def test_a_comment_may_be_in_any_encoding(project):
    files = PROJECTS[project]
    mixed = {path: text.encode().replace("中文注释".encode(), "中文注释".encode("gbk")) for path, text in files.items()}
    assert result(mixed) == result(files)


@pytest.mark.parametrize("separator", "/\\")
@pytest.mark.parametrize("project", PROJECTS)
def test_a_wrapping_folder_and_the_clutter_of_macos_change_nothing(project, separator):
    entries = [(f"wrap/{path}".replace("/", separator), text) for path, text in PROJECTS[project].items()]
    clutter = [("wrap/", ""), ("__MACOSX/wrap/._a.job", "\0\5"), ("wrap/.DS_Store", "\0")]
    assert result(Source.of("a.zip", zipped(entries + clutter))) == result(PROJECTS[project])


def link():
    entry = zipfile.ZipInfo("a.job")
    entry.external_attr = (stat.S_IFLNK | 0o777) << 16
    return entry


@pytest.mark.parametrize(
    ("name", "cause"),
    [("../a.job", "leads out"), ("a\\..\\..\\b", "leads out"), ("/a.job", "leads out"), (link(), "is a link")],
)
def test_a_zip_that_reaches_outside_is_refused(name, cause):
    with pytest.raises(Refused, match=cause):
        Source.of("a.zip", zipped([(name, "type=noop")]))


def test_a_zip_that_is_too_large_or_damaged_is_refused(monkeypatch):
    data = zipped([("a.job", "x" * 2**21)])
    with pytest.raises(Refused, match="not a zip that can be read"):
        Source.of("a.zip", data[:-30])
    with pytest.raises(Refused, match="not a zip that can be read"):  # it claims to be small
        Source.of("a.zip", data.replace((2**21).to_bytes(4, "little"), (9).to_bytes(4, "little")))
    monkeypatch.setattr(archives, "MAX_BYTES", 2**20)
    with pytest.raises(Refused, match="more than 1 MiB when unpacked"):
        Source.of("a.zip", data)


def test_scripts_come_along_ready_to_run_and_credentials_do_not():
    conversion = convert({"a.job": "type=noop", "run.sh": "echo a\r\n", "data.csv": "a\r\n", "etl.keytab": "x"})
    files = {path: (file.content, file.executable) for path, file, *_ in conversion.files}
    assert files == {"run.sh": (b"echo a\n", True), "data.csv": (b"a\r\n", False)}
    assert "etl.keytab" in said(conversion)


def test_a_folder_is_told_by_its_content_and_a_link_out_of_it_is_refused(tmp_path):
    for path, text in {
        "own/a.json": '{"name": "a", "jobs": []}',
        "old/a.json": export(),
        "az/a.job": "type=noop",
    }.items():
        (tmp_path / path).parent.mkdir()
        (tmp_path / path).write_text(text)
    found, own = sources.collect(str(tmp_path / name) for name in ("own", "old", "az"))
    assert ([list(each.files) for each in found], own) == ([["a.json"], ["a.job"]], [str(tmp_path / "own")])
    (tmp_path / "az/b.sh").symlink_to(tmp_path / "own/a.json")
    with pytest.raises(Refused, match="leads out of the folder"):
        sources.collect([str(tmp_path / "az")])


def test_convert_prints_a_document_for_each_workflow_and_needs_a_zone_for_a_schedule(tmp_path, capsys):
    (file := tmp_path / "a.json").write_text(export(sensor={"sensorType": "Time", "cronExpression": "0 0 2 * * ?"}))
    with pytest.raises(Refused, match="--zone"):
        run_offline("convert", str(file))
    run_offline("convert", str(file), "--zone", "Europe/Prague")
    printed = capsys.readouterr()
    assert yaml.safe_load(printed.out)["sensors"][0]["zone"] == "Europe/Prague"
    assert "Converted:" in printed.err
    run_offline("validate", str(file))
    assert "the workflow flow is valid" in capsys.readouterr().out
