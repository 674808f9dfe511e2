"""The `hyperdrive` command, which `manage.py` calls too. Slow imports wait until a command needs them."""

import difflib
import gc
import os
import signal
import sys
from importlib import import_module
from typing import NoReturn

from hyperdrive import usage
from hyperdrive.errors import Refused

# These need no server, and so skip Django's start-up. They must not import models.
OFFLINE = {"azkaban", "convert", "cron", "doctor", "kinds", "nifi", "scaffold", "validate"}
# All other commands of the console are clients of the API, and start Django only to act in their own process.
DIRECT = {"backup", "restore"}
# The long-running processes that `up` would otherwise supervise.
ROLES = {"runscheduler", "runworker", "serve"}
HELP = {"-h", "--help"}


def main() -> None:
    os.environ["DJANGO_SETTINGS_MODULE"] = "hyperdrive.settings"
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "__all__")  # looking for them reads every package's metadata
    gc.set_threshold(20_000)  # at the default of 700, collecting is a good part of a start and of a large deploy
    try:
        _dispatch(*sys.argv[1:])
        sys.stdout.flush()
    except KeyboardInterrupt:
        sys.exit(128 + signal.SIGINT)
    except BrokenPipeError:  # `hyperdrive runs | head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(128 + signal.SIGPIPE)
    except Exception as error:
        if "--traceback" in sys.argv or not (cause := _cause(error)):
            raise
        _fail(cause, getattr(error, "returncode", 1))
    finally:
        gc.freeze()  # or Python would search all that was imported for garbage, just before it exits


def _dispatch(name: str = "help", *args: str) -> None:
    if name in ("--version", "version"):
        from hyperdrive import about

        print(f"hyperdrive {about.version()}")
    elif name == "help" and args and not args[0].startswith("-"):
        _dispatch(args[0], "--help")
    elif name == "help" or name in HELP:
        print(usage.overview())
    elif command := usage.commands().get(name):
        _run_own(name, command.module, args)
    else:
        _run_djangos(name, args)


def _run_own(name: str, module: str, args: tuple[str, ...]) -> None:
    if name in DIRECT or not (name in OFFLINE or module.startswith("console.")):
        import django

        if not HELP.intersection(args):
            _make_home(name)
        django.setup()
    command = import_module(module).Command()
    command._called_from_command_line = True  # so that wrong usage exits with 2
    parser = command.create_parser("hyperdrive", name)
    options = vars(parser.parse_args(args))
    if name in ROLES:
        from hyperdrive.stack import roles

        roles.begin_alone(name)
    # The system checks import every page to look for mistakes in the code, which is the test suite's job.
    command.execute(*options.pop("args", ()), **options | {"skip_checks": True})


def _run_djangos(name: str, args: tuple[str, ...]) -> None:
    import django
    from django.core.management import execute_from_command_line, get_commands

    django.setup()
    if name not in get_commands():
        near = difflib.get_close_matches(name, usage.commands(), n=1)
        hint = f"Did you mean `{near[0]}`?" if near else "`hyperdrive --help` lists them."
        _fail(f"There is no command `{name}`. {hint}", 2)
    execute_from_command_line(["hyperdrive", name, *args])


def _make_home(name: str) -> None:
    """Before the settings are read, since they take the secret key from it."""
    from hyperdrive.home import Home

    needs_key = name in {*ROLES, "migrate"} and not os.environ.get("HYPERDRIVE_SECRET_KEY")
    # Without DATABASE_URL these depend on an `up`, which has made the home. A worker keeps its work folders there.
    if name in ("up", "restore") or (os.environ.get("DATABASE_URL") and (needs_key or name == "runworker")):
        Home.locate().create()


def _cause(error: Exception) -> str | None:
    """What to tell the user, or None for a bug, which keeps its traceback."""
    if isinstance(error, Refused):
        return str(error)
    from django.core.management import CommandError

    from hyperdrive.stack import faults

    return str(error) if isinstance(error, CommandError) else faults.explain(error)


def _fail(cause: str, status: int) -> NoReturn:
    print(cause, file=sys.stderr)
    sys.exit(status)
