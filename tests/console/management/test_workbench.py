from uuid import uuid4


def test_a_script_is_saved_run_shared_and_deleted(remote):
    name, place = f"{uuid4().hex}/hello.sh", "default/default"
    assert "as shell" in remote("scripts", "save", place, name, "-", input="echo one\n").out
    remote("scripts", "save", place, name, "-", input="echo two\n")
    run = remote("scripts", "run", place, name, "--wait", "--json").json
    assert remote("logs", run["id"], "script").out == "two\n"

    remote("scripts", "move", place, name, name, "--into", "shared")
    assert "add --shared" in remote("scripts", "show", place, name, code=1).err
    assert remote("scripts", "show", place, name, "--shared").out == "echo two\n"
    assert [script["shared"] for script in remote("scripts", "list", place, "--search", name, "--json").json] == [True]
    remote("scripts", "delete", place, name, "--shared")
    assert "No script matches" in remote("scripts", "list", place, "--search", name).out


def test_a_function_is_set_and_deleted(local):
    place, code = "default/default", "def shout(text):\n    return text.upper()"
    local("functions", "set", place, "shout", "--file", "-", "--shared", input=code)
    assert [function["code"] for function in local("functions", "list", place, "--json").json] == [code]
    assert "no private function" in local("functions", "delete", place, "shout", code=1).err
    local("functions", "delete", place, "Shout", "--shared")
    assert local("functions", "list", place, "--json").json == []
