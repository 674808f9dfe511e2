"""Real jobs on a real worker, through the API."""

import os
import pwd

import psutil

from tests.support import wait_for


def test_parameters_and_outputs_arrive_as_data(live):
    hostile = "a'b\"c $(touch x) `id` ${HOME} {{ 7*7 }} \\ ; *"
    jobs = [
        {"name": "a", "command": 'printf "v=%s\\n" ${text} >> "$HYPERDRIVE_OUTPUT"'},
        {"name": "b", "needs": ["a"], "command": "printf '%s|%s' '${jobs.a.v}' \"$E\"", "env": {"E": "<${text}>"}},
    ]
    run = live.finish(live.start(jobs, params={"text": hostile}))
    assert run["jobs"][0]["outputs"] == {"v": hostile}
    assert live.log(run, "b") == f"{hostile}|<{hostile}>"


def test_a_failing_line_fails_the_job_and_its_last_words_are_the_reason(live):
    run = live.finish(live.start("echo fine\nprintf '\\033[31mno such table\\033[0m\\n\\n' >&2\n(exit 3)\necho never"))
    assert (run["status"], run["reason"]) == ("failed", "job: Exit status 3: no such table")
    assert "never" not in live.log(run)


def test_a_script_runs_under_its_first_line_and_may_be_long(live):
    jobs = [
        {"name": "bash", "command": "#!/usr/bin/env bash\nwords=(a b); echo ${words[1]}"},
        {"name": "long", "command": f"# {'ü' * 60_000}\necho end"},
        {"name": "missing", "command": "#!/no/such/shell\necho"},
    ]
    run = live.finish(live.start(jobs))
    assert (live.log(run, "bash"), live.log(run, "long")) == ("b\n", "end\n")
    assert run["jobs"][2]["reason"] == "/no/such/shell could not be started: No such file or directory"


def test_a_job_sees_nothing_of_the_workers_environment_and_has_an_empty_folder(live):
    run = live.finish(live.start("ls -A; env"))
    names = {line.partition("=")[0] for line in live.log(run).splitlines()}
    assert {name for name in names if name.startswith("HYPERDRIVE")} == {
        f"HYPERDRIVE_{name}" for name in ("RUN_ID", "JOB", "ATTEMPT", "ATTEMPT_ID", "OUTPUT")
    }
    assert not names & {"DJANGO_SETTINGS_MODULE", "DATABASE_URL", "REDIS_URL", "PYTEST_CURRENT_TEST"}


def test_the_log_can_be_read_while_the_job_runs(live, tmp_path):
    run = live.start(f"echo early; until [ -e {tmp_path}/go ]; do sleep 0.05; done; echo late")
    wait_for(lambda: live.log(run) == "early\n")
    (tmp_path / "go").touch()
    assert live.log(live.finish(run)) == "early\nlate\n"


def test_a_huge_log_of_any_bytes_keeps_its_beginning_and_its_end(live):
    run = live.finish(live.start("echo first; head -c 60000000 /dev/urandom; printf '\\0\\377\\nlast\\n'"))
    log = live.log(run)
    assert run["status"] == "succeeded"
    assert log.startswith("first\n")
    assert log.endswith("\nlast\n")
    assert log.count("bytes were not kept") == 1
    assert len(log) < 11 * 2**20


def test_a_secret_is_masked_in_the_log_the_outputs_and_the_reason(live):
    assert live.site.api("PUT", "secrets/default/default/masked", {"value": "hunter2-hunter2"}).status < 300
    jobs = [
        {"name": "a", "command": 'echo "k=${secrets.masked}" > "$HYPERDRIVE_OUTPUT"'},
        {"name": "job", "command": "printf hunter2; sleep 0.3; echo -hunter2 and ${secrets.masked}; false"},
    ]
    run = live.finish(live.start(jobs))
    assert live.log(run) == "*** and ***\n"
    assert "hunter2" not in str(run)


ESCAPERS = """
sleep 600 & echo $! >> {file}
(trap '' TERM; exec sleep 600) & echo $! >> {file}
(setsid sh -c 'trap "" TERM; echo $$ >> {file}; exec sleep 600' >/dev/null 2>&1 &)
env -i setsid sh -c 'echo $$ >> {file}; exec sleep 600' >/dev/null 2>&1 &
wait
"""


def processes(file, count):
    wait_for(lambda: file.exists() and len(file.read_text().split()) >= count)
    return [psutil.Process(int(pid)) for pid in file.read_text().split()]


def alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def test_cancel_ends_children_that_ignore_term_or_left_the_group(live, tmp_path):
    run = live.start(ESCAPERS.format(file=tmp_path / "pids"))
    children = processes(tmp_path / "pids", 4)
    live.site.api("POST", f"runs/{run['id']}/cancel")
    assert live.finish(run)["status"] == "cancelled"
    assert not any(map(alive, children))


def test_a_time_out_ends_the_whole_tree_before_the_retry_starts(live, tmp_path):
    file = tmp_path / "pids"
    check = f"for p in $(cat {file}); do if ps -o stat= -p $p | grep -qv Z; then exit 9; fi; done; exit 0"
    command = f'if [ "$HYPERDRIVE_ATTEMPT" = 2 ]; then {check}; fi\n{ESCAPERS.format(file=file)}'
    run = live.finish(live.start([{"name": "job", "command": command, "timeout": "1s", "retries": 1}]))
    assert (run["status"], run["jobs"][0]["attempts"], len(file.read_text().split())) == ("succeeded", 2, 4)


def test_a_job_that_exits_well_on_term_has_still_timed_out(live):
    command = "trap 'echo bye; exit 0' TERM; sleep 600 & wait"
    run = live.finish(live.start([{"name": "job", "command": command, "timeout": "500ms"}]))
    assert (run["reason"], live.log(run)) == ("job: Timed out after 500ms", "bye\n")


def test_what_a_job_leaves_in_the_background_is_ended(live, tmp_path):
    run = live.finish(live.start(f"sleep 600 >/dev/null 2>&1 & echo $! > {tmp_path}/pid"))
    assert run["status"] == "succeeded"
    assert not psutil.pid_exists(pid := int((tmp_path / "pid").read_text())) or not alive(psutil.Process(pid))


def test_waiting_jobs_hold_no_slot(live):
    jobs = [{"name": f"wait {index}", "kind": "wait", "duration": "1h"} for index in range(30)]
    waiting = live.start(jobs)
    wait_for(lambda: {job["status"] for job in live.get(waiting)["jobs"]} == {"waiting"})
    assert live.finish(live.start([{"name": "job", "kind": "wait", "duration": "100ms"}]))["status"] == "succeeded"
    assert live.site.api("POST", f"runs/{waiting['id']}/cancel").json["status"] == "cancelled"


def test_up_serves_every_queue(live):
    assert live.finish(live.start("true", queue="far away"))["status"] == "succeeded"


def test_a_project_runs_its_jobs_as_its_os_user_or_says_why_not(live):
    made = live.site.api("POST", "projects", {"workspace": "default", "name": "fenced", "os_user": "nobody"})
    assert made.status < 300, made.text
    jobs = [
        {"name": "job", "command": 'id -u; touch file; echo k=v > "$HYPERDRIVE_OUTPUT"'},
        {"name": "link", "command": f'ln -s {live.site.home.key_file} "$HYPERDRIVE_OUTPUT"'},
        {"name": "read", "command": f"cat {live.site.home.key_file}"},
    ]
    run = live.finish(live.start(jobs, project="default/fenced"))
    job, link, read = run["jobs"]
    if os.geteuid():
        assert "must run as root" in job["reason"]
    else:
        assert (live.log(run), job["outputs"]) == (f"{pwd.getpwnam('nobody').pw_uid}\n", {"k": "v"})
        assert "plain file" in link["reason"]
        assert "Permission denied" in read["reason"]


def test_a_job_finds_nothing_that_the_one_before_left_in_its_folder(live):
    commands = ["true", "touch file", "ls -A; chmod 500 .", "ls -A; touch file", 'rmdir "$PWD"', "ls -A"]
    jobs = [{"name": str(n), "command": text, "needs": [str(n - 1)] * bool(n)} for n, text in enumerate(commands)]
    run = live.finish(live.start(jobs))
    assert (run["status"], {live.log(run, job["name"]) for job in jobs}) == ("succeeded", {""})


def test_a_job_that_floods_its_log_can_be_read_and_cancelled_and_holds_up_no_other(live):
    flood = live.start("yes")
    wait_for(lambda: "bytes were not kept" in live.log(flood))
    assert live.finish(live.start("true"))["status"] == "succeeded"
    live.site.api("POST", f"runs/{flood['id']}/cancel")
    assert live.finish(flood)["status"] == "cancelled"


def test_a_lone_program_replaces_its_shell_and_everything_else_is_left_to_it(live):
    expected = {
        "readlink /proc/$$/exe 2>&1\n": "readlink",
        "basename a; basename b": "a\nb",
        "basename a && basename b": "a\nb",
        "basename a | tr a b": "b",
        "basename a\nbasename b": "a\nb",
        "A=b printenv A": "b",
        "echo --version": "--version",
        "umask 077": "",
    }
    run = live.finish(live.start([{"name": str(n), "command": text} for n, text in enumerate(expected)]))
    assert run["status"] == "succeeded"
    assert [live.log(run, job["name"]).strip().rpartition("/")[2] for job in run["jobs"]] == list(expected.values())


def test_a_lone_setsid_is_waited_for(live):
    assert live.finish(live.start("setsid false"))["reason"] == "job: Exit status 1"


def test_lone_programs_in_a_row_each_have_their_own_folder_and_values(live):
    jobs = [
        {"name": "a", "command": "env", "env": {"ONLY_A": "it's $a"}},
        {"name": "b", "needs": ["a"], "command": "env"},
    ]
    jobs += [{**job, "name": job["name"] * 2, "needs": [before]} for job, before in zip(jobs, ["b", "aa"], strict=True)]
    run = live.finish(live.start(jobs))
    seen = {job["name"]: dict(line.split("=", 1) for line in live.log(run, job["name"]).splitlines()) for job in jobs}
    assert [own.get("ONLY_A") for own in seen.values()] == ["it's $a", None, "it's $a", None]
    assert [own["HYPERDRIVE_JOB"] for own in seen.values()] == list(seen)
    assert all(own["HYPERDRIVE_OUTPUT"].startswith(own["PWD"] + "/") for own in seen.values())
    assert len({own["PWD"] for own in seen.values()}) == 4
