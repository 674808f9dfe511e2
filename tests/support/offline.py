from django.core.management import get_commands, load_command_class


def run_offline(name, *args):
    """A command that needs no server, in this process."""
    command = load_command_class(get_commands()[name], name)
    command.execute(**vars(command.create_parser("hyperdrive", name).parse_args(list(map(str, args)))))
