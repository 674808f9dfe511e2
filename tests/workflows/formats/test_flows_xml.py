import pytest

from hyperdrive.errors import Refused
from tests.support.offline import run_offline
from tests.workflows.formats.samples import convert, documents, graphs, jobs
from workflows.formats import archives, sources
from workflows.formats.sources import Source

DIAMOND = """<flows>
  <propertyFiles><file>shared.properties</file></propertyFiles>
  <flow name="daily">
    <propertyFiles><file>conf/daily.properties</file></propertyFiles>
    <job name="a"><command>sh a.sh</command><arguments>-d ${day}
        C:\\temp 中文</arguments><retries>2</retries><failure.emails>ops@example.com</failure.emails></job>
    <job name="b"><command>b</command><dependency>a</dependency></job>
    <job name="c"><customJob>true</customJob><type>hive</type><hive.script>c.q</hive.script>
      <dependency>a</dependency></job>
    <job name="d"><command>d</command><dependencies>b, c</dependencies></job>
  </flow>
</flows>"""


def flow(*listed, name="f"):
    written = (f'<job name="{job}"><command>x</command><dependency>{needs}</dependency></job>' for job, needs in listed)
    return f'<flow name="{name}">{"".join(written)}</flow>'


@pytest.fixture
def build(tmp_path):
    (tmp_path / "conf").mkdir()
    (tmp_path / "shared.properties").write_text("day=1")
    (tmp_path / "conf/daily.properties").write_text("day=2")

    def run(xml, *options):
        (tmp_path / "flows.xml").write_text(xml)
        run_offline("azkaban", "build", str(tmp_path / "flows.xml"), "--output", str(tmp_path / "target"), *options)
        return (tmp_path / "target/azkaban.zip").read_bytes()

    return run


def test_a_diamond_is_built_in_the_plugins_layout_with_the_same_bytes_each_time(build, tmp_path):
    files = archives.unpack("zip", first := build(DIAMOND))
    assert set(files) == {
        "shared.properties",
        "daily/daily.properties",
        *(f"daily/{n}.job" for n in [*"abcd", "daily"]),
    }
    assert files["daily/b.job"] == b"type=command\ncommand=b\ndependencies=a"
    assert files["daily/daily.job"] == b"type=noop\nfailure.emails=ops@example.com\ndependencies=d"
    assert all((tmp_path / "target/azkaban" / path).read_bytes() == data for path, data in files.items())
    assert build(DIAMOND) == first


def test_the_zip_is_imported_as_the_xml_is_but_for_the_job_that_names_the_flow(build, tmp_path):
    built = convert(Source.of("azkaban.zip", build(DIAMOND)))
    (xml,), _ = sources.collect([str(tmp_path / "flows.xml")])
    direct = convert(xml)
    assert graphs(direct) == {"daily": {"a": [], "b": ["a"], "c": ["a"], "d": ["b", "c"]}}
    again, once = documents(built)["daily"], documents(direct)["daily"]
    assert jobs(again) == jobs(once) | {"daily": {"name": "daily", "needs": ["d"], "kind": "noop"}}
    assert jobs(once)["a"]["properties"] == {"command": "sh a.sh -d ${day} C:\\temp 中文"}
    assert (again["params"], again["notify"]) == (once["params"], once["notify"])
    assert once["params"] == {"day": "2"}


def test_a_build_leaves_no_stale_job_and_a_failed_one_changes_nothing(build, tmp_path):
    build(DIAMOND)
    small = build(f"<flows>{flow(('a', ''))}</flows>")
    with pytest.raises(Refused):
        build(f"<flows>{flow(('a', 'a'))}</flows>")
    assert sorted(path.name for path in (tmp_path / "target/azkaban").rglob("*")) == ["a.job", "f", "f.job"]
    assert (tmp_path / "target/azkaban.zip").read_bytes() == small


def test_a_folder_that_holds_other_files_is_not_replaced(build, tmp_path):
    (tmp_path / "target/azkaban").mkdir(parents=True)
    (tmp_path / "target/azkaban/notes.txt").write_text("mine")
    with pytest.raises(Refused, match=r"notes\.txt"):
        build(DIAMOND)


@pytest.mark.parametrize(
    ("inside", "cause"),
    [
        (flow(("a", ""), ("b", "c"), ("c", "b")), "cycle.*b -> c -> b"),
        (flow(("a", ""), ("b", "a"), ("c", "")), "no dependency links c to a"),
        (flow(("a", "z")), "depends on 'z'"),
        (flow(("a", ""), ("a", "")), "duplicate"),
        (flow(("f", "")), "name of the flow 'f' itself"),
        (flow(("a", "")) + flow(("a", ""), name="g"), "name of a job of 'f'"),
        (flow(("../a", "")), "cannot be the name"),
        ('<flow name="f"><job name="a"><comand>x</comand></job></flow>', "did you mean 'command'"),
        ('<flow name="f"><job name="a"/></flow>', "has no <command>"),
        ("<flow/>", "has no name"),
        ("<flow>", "not valid XML"),
    ],
)
def test_a_fault_is_refused_with_the_names_of_the_jobs(build, inside, cause):
    with pytest.raises(Refused, match=cause):
        build(f"<flows>{inside}</flows>")


def test_an_entity_is_refused():
    with pytest.raises(Refused, match="declares an entity"):
        convert({"flows.xml": f'<!DOCTYPE flows [<!ENTITY a "x">]><flows>{flow(("a", "&a;"))}</flows>'})
