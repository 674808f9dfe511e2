"""flowlib's command line, which has a flag where `hyperdrive nifi` has a verb."""

from collections.abc import Sequence

from hyperdrive.errors import Refused

VERBS = ("scaffold", "export", "configure-flow-controller", "generate-docs", "list", "describe")
REGISTRY = ("--registry-export", "--registry-import", "--list-flows", "--transfer-flows", "--change-versions")
TEMPLATES = ("--list-templates", "--create-templates", "--transfer-templates", "--deploy-templates")


def as_verb(given: Sequence[str]) -> list[str]:
    args = [part for arg in given for part in (arg.split("=", 1) if arg.startswith("--") else [arg])]
    for flag in (*REGISTRY, *TEMPLATES, "--toggle-controller-services"):
        if flag in args:
            raise Refused(f"{flag} is not supported: flowlib hands it to NiFi's own toolkit, cli.sh, which does it.")
    if not args or not args[0].startswith("--"):
        return list(given)
    verbs = {f"--{verb}": [verb] for verb in VERBS}
    action = "validate" if "--validate" in args else "deploy"
    verbs |= {"--flow-yaml": [action], "--deployment-json": [action, "--deployment-json"]}
    for at, arg in enumerate(args):
        if arg in verbs:
            rest = [each for each in (*args[at + 1 :], *args[:at]) if each != f"--{verbs[arg][0]}"]
            return [*verbs[arg], *rest]
    return args
