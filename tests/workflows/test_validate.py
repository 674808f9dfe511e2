import subprocess
import sys

from hyperdrive.usage import ROOT


def test_validate_needs_no_server_and_exits_with_the_cause(tmp_path):
    def validate(path):
        command = [sys.executable, ROOT / "manage.py", "validate", path]
        return subprocess.run(command, capture_output=True, text=True, cwd=tmp_path, env={"HYPERDRIVE_HOME": "home"})

    good = validate(ROOT / "examples")
    assert (good.returncode, "the workflow heartbeat is valid" in good.stdout) == (0, True)
    (tmp_path / "bad.yaml").write_text("name: a\njobs:\n- {name: a, kind: noop, needs: b}\n")
    bad = validate("bad.yaml")
    assert (bad.returncode, bad.stdout, bad.stderr) == (1, "", "bad.yaml:3: jobs[a].needs[0]: there is no job 'b'\n")
    assert not (tmp_path / "home").exists()
