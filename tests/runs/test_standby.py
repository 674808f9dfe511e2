"""A job must not be able to tell whether its shell was waiting for it."""

import os
import subprocess

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from runs.processes import standby

INHERITED = {"PATH": os.defpath, "LANG": "C.UTF-8"}
values = st.text(
    st.one_of(st.sampled_from("'\"\\$`;&|<>(){}*?~#! \t\n"), st.characters(codec="utf-8", min_codepoint=1))
)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return str(tmp_path_factory.mktemp("it's a $folder"))


def fresh(command, folder, environment):
    done = subprocess.run(
        [*standby.SHELL, "-c", "--", command],
        cwd=folder,
        env=INHERITED | environment,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
    )
    return done.returncode, sorted(done.stdout.split(b"\0"))


def waiting():
    while standby.take():  # one that another test left has another environment
        pass
    standby.provide(INHERITED)
    return standby.take()


def ahead(order):
    shell = waiting()
    assert shell.become(order)
    with open(shell.output, "rb") as output:
        printed = output.read()
    return shell.process.wait(), sorted(printed.split(b"\0"))


@settings(derandomize=True, max_examples=100, deadline=None)
@given(first=values, second=values)
def test_any_value_arrives_as_it_would_through_the_environment(folder, first, second):
    environment = {"A": first, "b_2": second}
    order = standby.order("exec env -0", folder, environment)
    assert (order is None) == (not (first + second).isprintable())
    if order:
        assert ahead(order) == fresh("exec env -0", folder, environment)


@pytest.mark.parametrize(
    "command",
    [
        "cat",
        "readlink /proc/self/fd/0 /proc/self/cwd",
        "ls /proc/self/fd",
        "grep ^Sig[IB] /proc/self/status",
        "no-such-program $0",
        "ls 'never closed",
        "ls /nowhere \\",
        "ls /nowhere # a comment\n\n",
        "cat > /no/such/file",
        "cat <<END",
    ],
)
def test_a_command_ends_and_speaks_as_under_a_shell_of_its_own(folder, command):
    order = standby.order(f"exec {command}", folder, {"A": "1"})
    assert ahead(order) == fresh(f"exec {command}", folder, {"A": "1"})


@pytest.mark.parametrize("environment", [{"IFS": ":"}, {"a.b": "1"}, {"é": "1"}, {"LONG": "x" * 5000}])
def test_what_a_shell_would_change_or_a_pipe_could_cut_is_left_to_a_fresh_shell(folder, environment):
    assert standby.order("exec env", folder, environment) is None


def test_a_standby_that_was_killed_runs_nothing_and_says_so(folder):
    shell = waiting()
    shell.process.kill()
    shell.process.wait()
    assert not shell.become(standby.order("exec env", folder, {"A": "1"}))


def test_a_standby_ends_with_its_worker():
    shell = waiting()
    os.close(shell.orders)
    os.close(shell.output)
    assert shell.process.wait(30) == 0
