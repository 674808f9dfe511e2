import json
import signal
import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from hyperdrive.connectors.base import Unreachable
from hyperdrive.errors import Refused
from hyperdrive.offline import OfflineCommand, remark
from workflows.management import flowlib
from workflows.nifi import sources
from workflows.nifi.parts import Design
from workflows.spec import durations

if TYPE_CHECKING:
    from hyperdrive.connectors.nifi_api import Api

SETTINGS = {
    "--nifi-endpoint": ("URL", "NiFi's address"),
    "--nifi-username": ("NAME", "signs in, with the password in NIFI_PASSWORD; or set NIFI_TOKEN"),
    "--nifi-ca-file": ("PEM", "the authority that signed NiFi's certificate"),
    "--nifi-client-cert": ("PEM", "signs in with a certificate"),
    "--nifi-client-key": ("PEM", "that certificate's key"),
    "--component-dir": ("DIR", "where the components are"),
    "--docs-directory": ("DIR", "where generate-docs has written"),
    "--zookeeper-connection": ("HOST:PORT", "where NiFi keeps its processors' state"),
    "--zookeeper-root-node": ("PATH", "NiFi's node there"),
    "--zookeeper-acl": ("open|creator", "who may use the nodes that are written"),
    "--zookeeper-username": ("NAME", "signs in there, with the password in ZOOKEEPER_PASSWORD"),
}
KINDS = ("processors", "controllers", "reporting-tasks")


def _seconds(text: str) -> float:
    try:
        return durations.parse(text).total_seconds()
    except ValueError as error:
        raise ArgumentTypeError(str(error)) from None


def _kind(word: str) -> str:
    return f"{word.removesuffix('s')}s"


class Command(OfflineCommand):
    help = "Check and deploy NiFi flows in flowlib's YAML. It needs no Hyperdrive server, and takes flowlib's flags."

    def add_arguments(self, parser: ArgumentParser) -> None:
        verbs = parser.add_subparsers(metavar="VERB", title="verbs", required=True)

        def verb(action: Callable[[Namespace], None]) -> ArgumentParser:
            own = verbs.add_parser(action.__name__.replace("_", "-"), help=action.__doc__, description=action.__doc__)
            own.set_defaults(verb=action)
            own.add_argument("--force", action="store_true", help="replace what is there")
            settings = own.add_argument_group("in place of what .flowlib.yml, or the file in FLOWLIB_CFG, says")
            for flag, (shape, meaning) in SETTINGS.items():
                settings.add_argument(flag, metavar=shape, help=meaning)
            return own

        verb(self.scaffold).add_argument("folder", metavar="DIR")
        validate, plan, deploy = verb(self.validate), verb(self.plan), verb(self.deploy)
        for each in (validate, plan, deploy):
            each.add_argument("flow", nargs="?", default="flow.yaml", metavar="FLOW")
            each.add_argument("--deployment-json", metavar="FILE", help="in place of FLOW: an export, with its state")
        deploy.add_argument("--start", action="store_true", help="start it; otherwise it is left stopped")
        deploy.add_argument(
            "--drain", type=_seconds, default=60, metavar="60s", help="how long the old flow's queues get to empty"
        )
        deploy.add_argument("--drop-queued", action="store_true", help="destroy the flowfiles still queued after that")
        deploy.add_argument("--lose-state", action="store_true", help="go on if some state cannot be carried over")
        deploy.add_argument(
            "--clear-leftover", action="store_true", help="remove what a deploy that was killed has left"
        )
        verb(self.export).add_argument("name", metavar="NAME")
        verb(self.configure_flow_controller)
        verb(self.generate_docs).add_argument("folder", nargs="?", metavar="DIR")
        verb(self.list).add_argument("kind", type=_kind, choices=KINDS)
        describe = verb(self.describe)
        describe.add_argument("kind", type=_kind, choices=KINDS)
        describe.add_argument("name", metavar="CLASS")
        parse = parser.parse_args
        parser.parse_args = lambda args: parse(flowlib.as_verb(args))  # type: ignore[assignment, method-assign]

    def handle(self, **options: Any) -> None:
        self.project, self.where = sources.project(options)
        try:
            options["verb"](Namespace(**options))
        except Unreachable as error:
            raise Refused(str(error)) from None
        except BrokenPipeError:
            raise
        except OSError as error:
            raise Refused(f"{error.filename}: {error.strerror}") from None

    def scaffold(self, args: Namespace) -> None:
        """Make a starter project, with a compose file for a local NiFi."""
        from workflows.spec import unpacking

        unpacking.write(args.folder, unpacking.starter("nifi/starter"))
        print(f"Made a NiFi project in {args.folder}. Its README.md says how to go on.")

    def validate(self, args: Namespace) -> None:
        """Check a flow and its components, with no NiFi."""
        design = self._design(args)[0]
        for problem in design.unset:
            remark(f"Warning: {problem}; a deploy needs it")
        count = sum(part.type == "processor" for part in design.parts())
        print(f"{design.root.where.entry.file}: the flow {design.name} is valid, with {count:,} processors")

    def plan(self, args: Namespace) -> None:
        """Show what a deploy would change, and change nothing."""
        from workflows.nifi import planning

        design = self._design(args)[0]
        with self._api() as api:
            print("\n".join(planning.report(api, design)))

    def deploy(self, args: Namespace) -> None:
        """Deploy a flow. With --force it replaces the one of that name, and takes over its state."""
        from workflows.nifi.deploying import Deploy, Options

        design, states = self._design(args)
        options = Options(args.force, args.start, args.drain, args.drop_queued, args.lose_state, args.clear_leftover)
        # So that a cancelled CI job puts the old flow back too.
        usual = signal.signal(signal.SIGTERM, signal.default_int_handler)
        try:
            with self._api() as api:
                Deploy(api, design, options, remark, states).run()
        finally:
            signal.signal(signal.SIGTERM, usual)

    def export(self, args: Namespace) -> None:
        """Print a deployed flow with its state, for deploy --deployment-json."""
        from workflows.nifi import record

        with self._api() as api:
            print(json.dumps(record.export(api, args.name), indent=2))

    def configure_flow_controller(self, args: Namespace) -> None:
        """Set the threads, the reporting tasks and their services that .flowlib.yml has."""
        from workflows.nifi import controller

        with self._api() as api:
            controller.configure(api, self.project, self.where, args.force, remark)

    def generate_docs(self, args: Namespace) -> None:
        """Write down the properties of each class that NiFi has, as YAML and HTML. Only new ones, unless --force."""
        from workflows.nifi import descriptors, pages

        folder = Path(args.folder or self.project.docs_directory)
        with self._api() as api:
            failed = descriptors.fetch(api, folder, args.force, remark)
            pages.write(folder, api.version)
        print(f"Open {folder / 'index.html'}")
        if failed:
            raise Refused("\n".join(["These are left out:", *failed]))

    def list(self, args: Namespace) -> None:
        """List the classes that generate-docs has found."""
        from workflows.nifi import descriptors

        print("\n".join(descriptors.classes(Path(self.project.docs_directory), args.kind)))

    def describe(self, args: Namespace) -> None:
        """Show the properties of one of those."""
        from rich.console import Console
        from rich.table import Column, Table

        from workflows.nifi import descriptors, pages

        folder = Path(self.project.docs_directory)
        name = descriptors.find(folder, args.kind, args.name)
        table = Table(*(Column(each, overflow="fold") for each in pages.COLUMNS), title=name, show_lines=True)
        for row in pages.rows(descriptors.properties(folder, args.kind, name)):
            table.add_row(*row)
        Console(markup=False, emoji=False, width=None if sys.stdout.isatty() else 200).print(table)

    def _design(self, args: Namespace) -> tuple[Design, Any]:
        if args.deployment_json:
            from workflows.nifi import record

            design, states = record.read(sources.entry_at(args.deployment_json))
        else:
            design, states = sources.on_disk(args.flow, self.project.component_dir), None
        for warning in design.warnings:
            remark(f"Warning: {warning}")
        return design, states

    def _api(self) -> "Api":
        from hyperdrive.connectors.nifi_api import Api

        return Api(sources.connector(self.project))
