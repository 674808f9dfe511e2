from typing import Any

from django.core.management.base import BaseCommand, CommandParser

from hyperdrive.database.base import disconnect
from hyperdrive.stack import web
from hyperdrive.stack.supervisor import Supervisor


class Command(BaseCommand):
    help = "Serve the console, the admin and the REST API alone."
    requires_system_checks = []

    def add_arguments(self, parser: CommandParser) -> None:
        web.add_arguments(parser)

    def handle(self, *, host: str, port: int, **options: Any) -> None:
        server = web.Web(host, port)
        server.load()
        processes = server.listen()
        disconnect()
        Supervisor([processes]).run(lambda: print(f"Hyperdrive is serving at {server.url}", flush=True))
