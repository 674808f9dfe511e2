"""What every kind of connection is. This package needs no Django, and imports a client only to use it."""

import re
from collections.abc import Callable
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Self

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field

if TYPE_CHECKING:
    import ssl

# Matched against a field's name, or "field.key" within a mapping.
CREDENTIAL = re.compile(r"password|secret|token|client_key|jaas|key\.pem|^headers\.", re.IGNORECASE)
REFERENCE = re.compile(r"\$\{secrets\.([\w-]+)\}")
PATIENCE = 8  # seconds that a test waits for each answer


class Unreachable(Exception):
    """The other side answered, but not as it should."""


def _text(value: object) -> object:
    return str(value).lower() if isinstance(value, bool) else str(value) if isinstance(value, int | float) else value


def _web_address(url: str) -> str:
    if set(url) & set("@?#"):
        raise ValueError("cannot hold a user, a password or a query, as the address is shown to every member")
    if not re.fullmatch(r"https?://([\w.-]+|\[[0-9a-f:]+\])(:\d{1,5})?(/\S*)?", url, re.IGNORECASE):
        raise ValueError("must be an http:// or https:// address")
    return url


Text = Annotated[str, BeforeValidator(_text)]
Word = Annotated[Text, AfterValidator(str.strip)]
Credential = Annotated[Text, Field(repr=False)]
WebAddress = Annotated[Word, AfterValidator(_web_address)]
Authority = Annotated[str, Field(title="CA certificate", description="PEM of a private authority to trust")]


class Connector(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, hide_input_in_errors=True, defer_build=True)

    label: ClassVar[str]
    credential: ClassVar[re.Pattern[str]] = CREDENTIAL
    # Used inside the scheduler, as its OS user, whichever one the project names.
    used_by_scheduler: ClassVar[bool] = False

    kind: str

    def target(self) -> str:
        """Where it leads, with no credentials."""
        raise NotImplementedError

    def probe(self) -> str:
        """Connects, signs in and changes nothing. Says what it found, or raises."""
        raise NotImplementedError

    def load_client(self) -> object:
        """Imports what `probe` needs, and opens nothing that the settings name."""
        return None

    def host_use(self) -> str | None:
        """What it takes from the machine that uses it (a file, a socket, a program, an identity), if anything."""
        return None

    def dump(self, convert: Callable[[str, str], str] = lambda name, value: value) -> dict[str, Any]:
        """The settings that were given, each credential passed through `convert(name, value)`."""

        def visit(name: str, value: Any) -> Any:
            if isinstance(value, dict):
                return {key: visit(f"{name}.{key}", each) for key, each in sorted(value.items())}
            return convert(name, value) if isinstance(value, str) and self.credential.search(name) else value

        given = self.model_dump(exclude_defaults=True)
        return {"kind": self.kind} | {name: visit(name, value) for name, value in given.items()}

    def converted(self, convert: Callable[[str, str], str]) -> Self:
        return self.model_copy(update=self.dump(convert))

    def credentials(self) -> dict[str, str]:
        found: dict[str, str] = {}
        self.dump(found.setdefault)
        return found


def tls(ca_pem: str) -> "ssl.SSLContext":
    import ssl

    return ssl.create_default_context(cadata=ca_pem or None)
