from argparse import ArgumentParser
from typing import Any

from django.contrib.auth.models import User
from django.core.management.base import BaseCommand

from hyperdrive.workspaces import access, accounts, users
from hyperdrive.workspaces.management.passwords import read_password

DONE = {
    "add": "Added {}.",
    "password": "Set the password of {}.",
    "disable": "Disabled {}.",
    "enable": "Enabled {}.",
    "unlock": "Unlocked {}.",
}


class Command(BaseCommand):
    help = "List, add and mend accounts. Passwords are read from the terminal or standard input."

    def add_arguments(self, parser: ArgumentParser) -> None:
        actions = parser.add_subparsers(dest="action", required=True)
        actions.add_parser("list", help="list all accounts")
        for action, what in {
            "add": "add a local account",
            "password": "set a local account's password",
            "disable": "stop an account's sessions, tokens and sign-ins",
            "enable": "undo disable",
            "unlock": "forget an account's failed sign-ins",
        }.items():
            actions.add_parser(action, help=what).add_argument("name")
        actions.choices["add"].add_argument("--administrator", action="store_true")

    def handle(self, *args: Any, action: str, **options: Any) -> None:
        actor = access.local_user()
        if action == "list":
            for user in User.objects.select_related("directory_account", "service_account").order_by("username"):
                notes = ["administrator"] * user.is_superuser + ["disabled"] * (not user.is_active)
                self.stdout.write("\t".join([user.username, accounts.kind_of(user), *notes]))
            return
        if action == "add":
            users.create(actor, options["name"], read_password(), administrator=options["administrator"])
        elif action == "password":
            users.set_password(actor, accounts.find(options["name"]), read_password())
        elif action == "unlock":
            users.unlock(actor, accounts.find(options["name"]))
        else:
            users.set_active(actor, accounts.find(options["name"]), action == "enable")
        self.stdout.write(DONE[action].format(options["name"]))
