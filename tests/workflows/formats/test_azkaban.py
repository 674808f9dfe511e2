from datetime import datetime
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hyperdrive.errors import Refused
from tests.workflows.formats.samples import FLOW2, convert, documents, graphs, jobs, said
from workflows.formats import properties
from workflows.formats.azkaban import commands, conditions, expansion, writing
from workflows.formats.expressing import Inexpressible
from workflows.formats.report import Report
from workflows.spec import conditions as own_conditions
from workflows.spec import names
from workflows.spec.document import Document

NOW = datetime(2024, 3, 31, 3, 30, tzinfo=ZoneInfo("Europe/Prague"))
NOOP = "type=noop\n"


def command(line, needs=""):
    return f"type=command\ncommand={line}\ndependencies={needs}\n"


def test_each_last_job_and_each_root_node_is_a_flow():
    files = {
        "a.job": NOOP,
        "x/b.c.job": NOOP + "dependencies=a\nroot.node=TRUE",
        "d.job": NOOP + "dependencies= b.c,,a",
    }
    assert graphs(convert(files)) == {"b.c": {"a": [], "b.c": ["a"]}, "d": {"a": [], "b.c": ["a"], "d": ["a", "b.c"]}}


def test_a_cycle_that_is_in_no_flow_is_reported_and_the_rest_is_taken():
    conversion = convert({"a.job": NOOP + "dependencies=b", "b.job": NOOP + "dependencies=a", "c.job": NOOP})
    assert graphs(conversion) == {"c": {"c": []}}
    assert "in no flow, as in Azkaban. ['a', 'b']" in said(conversion)


def test_properties_reach_down_through_folders_and_not_sideways():
    files = {
        "a.properties": "type=command\nx=a\ny=a\nretries=2\nretry.backoff=1500\nnotify.emails=Ops@example.com",
        "b.properties": "y=b",
        "in/c.properties": "x=c",
        "out/d.properties": "x=d",
        "in/job.job": "command=echo ${x} ${y}\nfailure.emails=me@example.com",
    }
    flow = documents(convert(files))["job"]
    assert flow["params"] == {"x": "c", "y": "b"}
    assert flow["notify"] == {"failure": ["me@example.com", "ops@example.com"], "success": ["ops@example.com"]}
    assert {"folder": "in", "retries": 2, "retry_delay": "1s500ms"}.items() <= flow["jobs"][0].items()


def test_an_undefined_property_is_a_required_parameter_unless_an_earlier_job_gives_it():
    files = {
        "a.job": command("sh a.sh"),
        "a.sh": 'echo "{\\"rows\\": $region}" > $JOB_OUTPUT_PROP_FILE',
        "b.job": command("echo ${rows} ${region} ${azkaban.flow.execid} ${a-b}", "a"),
    }
    flow = documents(convert(files))["b"]
    assert (
        [name for name, param in flow["params"].items() if "default" not in param] == list(flow["params"]) == ["region"]
    )
    assert jobs(flow)["b"]["expects"] == ["rows"]


def test_a_script_that_is_not_in_the_project_may_give_any_property():
    conversion = convert({"a.job": command("sh /opt/a.sh"), "b.job": command("echo ${rows}", "a")})
    assert documents(conversion)["b"]["params"]["rows"]["default"] == ""
    assert "${rows} is undefined" in said(conversion)


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"a.job": NOOP, "x/a.job": NOOP}, "also defined in a.job"),
        ({"a.job": "command=x"}, "has no type"),
        ({"load.job": NOOP, "b.job": NOOP + "dependencies=lod"}, "no such job; did you mean 'load'"),
        ({"a.job": NOOP + "dependencies=b", "b.job": NOOP + "dependencies=a"}, "cycle.*a -> b -> a"),
        ({"a.job": "type=flow\nflow.name=a"}, "each embedding the next: a -> a"),
        ({"a.job": "type=flow\nflow.name=b"}, "is not a flow"),
        ({"a.job": NOOP + "x=C:\\users"}, "not an escape"),
        ({"a.job": NOOP + "condition=all_done && one_failed"}, "more than one macro"),
        ({"p.project": "azkaban-flow-version: 1.0", "a.flow": "nodes: [{name: a, type: noop}]"}, "version: 2.0"),
        (FLOW2 | {"a.flow": "nodes:\n- name: a\n  type: command\n  command: x"}, "a.flow:4: unknown key 'command'"),
        (FLOW2 | {"a.flow": "nodes: [{name: a, type: noop}, {name: a, type: noop}]"}, "duplicate"),
        (FLOW2 | {"a.flow": "nodes: [{name: a, type: noop, condition: '${b:x} == 1'}]"}, "no job 'b'"),
        (FLOW2 | {"a.flow": "config: {a: b}"}, "needs nodes"),
    ],
)
def test_what_azkaban_would_refuse_is_refused(files, cause):
    with pytest.raises(Refused, match=cause):
        convert(files)


def test_flows_that_embed_each_other_many_times_over_are_refused_before_they_are_written_out():
    files = {"f0.job": NOOP}
    for level in range(1, 9):
        files |= {f"e{level}-{at}.job": f"type=flow\nflow.name=f{level - 1}" for at in range(20)}
        files[f"f{level}.job"] = NOOP + "dependencies=" + ",".join(f"e{level}-{at}" for at in range(20))
    with pytest.raises(Refused, match="at most 20,000 jobs"):
        convert(files)


FLOW = """
trigger:
  maxWaitMins: 5
  schedule: {type: cron, value: 0 0 1 ? * *}
  triggerDependencies: [{name: sales, type: dataset}]
config: {day: 1, day: 010, failure.action: cancel_all, failure.emails: ops@example.com}
nodes:
  - {name: last, type: pig, dependsOn: [inner], config: {pig.script: a.pig}}
  - name: inner
    type: flow
    config: {part: 1.10}
    nodes: [{name: a, type: command, config: {command: 'echo ${day} ${part}', retries: 2, retry.backoff: 5}}]
"""


def test_a_flow_file_keeps_its_schedule_its_embedded_flow_and_a_job_of_an_unknown_type():
    flow = documents(conversion := convert(FLOW2 | {"x/daily.flow": FLOW}, zone="Asia/Tokyo"))["daily"]
    assert flow["sensors"] == [{"kind": "time", "cron": "0 0 1 ? * *", "zone": "Asia/Tokyo"}]
    assert (flow["params"], flow["on_failure"]) == ({"day": "010"}, "cancel")
    assert jobs(flow)["inner"]["kind"] == "subflow"
    assert jobs(flow)["inner"]["jobs"][0]["inherited"] == {"part": "1.10"}
    assert (jobs(flow)["last"]["needs"], jobs(flow)["last"]["properties"]) == (["inner"], {"pig.script": "a.pig"})
    assert "job type 'pig'" in said(conversion)
    assert "sales (dataset)" in said(conversion)


def test_an_exported_workflow_is_imported_as_the_same():
    flow = documents(convert(FLOW2 | {"daily.flow": FLOW}))["daily"]
    written = writing.Writer(Document.model_validate(flow)).write()
    assert documents(convert(written | writing.PROJECT))["daily"] == flow


def test_what_azkaban_cannot_express_is_not_exported():
    with pytest.raises(Inexpressible, match="job a has `timeout`"):
        writing.Writer(Document(name="a", jobs=[{"name": "a", "command": "a", "timeout": "1h"}])).write()


def test_a_spark_job_becomes_one_of_hyperdrives_where_it_can():
    spark = (
        "type=spark\nmaster=yarn-cluster\nclass=a.Main\nexecution-jar=lib/a.jar\nexecutor-memory=2g\nconf.spark.x=1\n"
    )
    files = {
        "x/a.job": spark + "params=${both}  ${day} ${azkaban.flow.start.year}${azkaban.flow.start.day}",
        "x/a.properties": "both=-v -q",
        "b.job": spark + "proxy-user=ada",
    }
    found = documents(conversion := convert(files))
    (job,) = found["a"]["jobs"]
    assert (job["kind"], job["jar"], job["deploy_mode"]) == ("spark", "x/lib/a.jar", "cluster")
    assert job["conf"] == {"spark.x": "1", "spark.executor.memory": "2g"}
    values = names.Values({"day": "7"}, NOW, 1)
    assert [names.substitute(word, values, values.params) for word in job["args"]] == ["-v", "-q", "7", "202431"]
    assert found["b"]["jobs"][0]["type"] == "spark"
    assert "it has the property proxy-user" in said(conversion)


@pytest.mark.parametrize(
    ("kind", "config", "expected"),
    [
        ("command", {"command": "a", "command.1": "b 1", "command.3": "c"}, ["a", "b 1"]),
        ("javaprocess", {"java.class": "A", "classpath": "a, b", "Xmx": "1G"}, ["java -Xms64M -Xmx1G -cp a:b A"]),
        ("hive", {"hive.script": "a.q", "hivevar.d": "1"}, ["hive --hivevar d=1 -f a.q"]),
        ("spark", {"execution-jar": "a.py", "queue": "q", "params": "x"}, ["spark-submit --queue q a.py x"]),
    ],
)
def test_each_type_builds_its_command_lines(kind, config, expected):
    assert [" ".join(argv) for argv in commands.lines(kind, config)] == expected


def split_by_character(line):
    words, word, quote = [], "", None
    for character in line:
        if character == " " and not quote:
            words, word = [*words, word], ""
        elif character in "'\"" and quote in (None, character):
            quote = None if quote else character
        else:
            word += character
    return [each for each in (*words, word) if each]


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.text(" '\"\\\tab|\n", max_size=14))
def test_a_command_is_split_at_spaces_outside_quotes(line):
    assert expansion.split(line) == split_by_character(line)


@settings(derandomize=True, max_examples=200, deadline=None)
@given(
    st.dictionaries(st.text("a.=: é", min_size=1), st.text("a \\\n\t#=:é中😀").filter(lambda text: text[-1:] != " "))
)
def test_written_properties_are_read_back(written):
    assert properties.read("a", properties.write(written).encode("ascii"), Report()) == written


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('$(new("org.joda.time.DateTime").minusDays(${one}).toString("yyyy-MM-dd HH:mm"))', "2024-03-30 03:30"),
        ("$(new('org.joda.time.DateTime').minusHours(1).toString('H'))", "1"),
        ('$(new("org.joda.time.DateTime").minusMonths(1).toString("yyyyMMdd"))', "20240229"),
        ('$(new("org.joda.time.LocalDate", "2020-05-09").withDayOfMonth(1))', "2020-05-01"),
        ("$(${one} + 2 * $(7 / 2))", "7"),
        ("$(pwd) $(date +%F) ${a:-b}", "$(pwd) $(date +%F) ${a:-b}"),
    ],
)
def test_expressions_are_evaluated_after_names(text, expected):
    assert expansion.expand({"one": "1", "x": text}, NOW)["x"] == expected


@pytest.mark.parametrize(
    ("written", "cause"),
    [
        ({"a": "${b}", "b": "x${a}"}, "a -> b -> a"),
        ({"a": '$(new("java.util.Date"))'}, "cannot be evaluated"),
        ({"a0": "xx"} | {f"a{at + 1}": f"${{a{at}}}${{a{at}}}" for at in range(60)}, "grows to more than"),
    ],
)
def test_properties_that_cannot_be_expanded_say_why(written, cause):
    with pytest.raises(ValueError, match=cause):
        expansion.expand(written, NOW)


@pytest.mark.parametrize(
    ("text", "holds"),
    [
        ("${a:n} == 1 && ${a:x.y} == 'foo'", True),
        ('${a:n} > 1 || !(${a:x.y} != "foo")', True),
        ("${a:absent} == 'foo'", False),
        ("${a:absent} != 'foo' && ${a:absent} == 'null'", True),
        ("ALL_DONE && ${a:n} >= 2", False),
    ],
)
def test_a_condition_holds_where_it_did(text, holds):
    values = names.Values({}, NOW, 1, outputs={"a": names.readable({"n": "1", "x.y": "foo"}, "succeeded")})
    assert own_conditions.holds(conditions.parse(text).test, values) is holds


def test_azkaban_s_limit_on_jobs_at_once_is_noted_where_it_mattered():
    def flow(width, more=""):
        names = [f"j{number}" for number in range(width)]
        return {f"{name}.job": command("true") for name in names} | {"end.job": command("true", ",".join(names)) + more}

    assert "at once" not in said(convert(flow(10)), "changed")
    assert "By default Azkaban ran at most 10 jobs at once" in said(convert(flow(11)), "changed")
    assert "flow.num.job.threads is '2', and has no effect" in said(convert(flow(3, "flow.num.job.threads=2")))
