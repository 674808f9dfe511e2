import ipaddress
from functools import lru_cache
from typing import TYPE_CHECKING, Any, Literal, Self
from urllib.parse import quote, urlsplit

from pydantic import Field, model_validator

from hyperdrive.connectors.base import (
    PATIENCE,
    Authority,
    Connector,
    Credential,
    Text,
    Unreachable,
    WebAddress,
    Word,
    tls,
)

if TYPE_CHECKING:
    import httpx

# Where clouds hand a machine its credentials, apart from the link-local addresses.
METADATA = {"fd00:ec2::254", "fd20:ce::254", "100.100.100.200", "168.63.129.16"}

_shared_tls = lru_cache(maxsize=16)(tls)  # reading the machine's authorities costs more than most requests


class Http(Connector):
    label = "HTTP"

    kind: Literal["http"] = "http"
    url: WebAddress = Field(title="URL")
    username: Word = Field("", description="For Basic authentication")
    password: Credential = ""
    token: Credential = Field("", description="Sent as a Bearer token")
    headers: dict[str, Text] = Field({}, repr=False, description="Their values count as credentials")
    ca_pem: Authority = ""

    @model_validator(mode="after")
    def _one_way_in(self) -> Self:
        if self.token and self.username:
            raise ValueError("give a token or a username, not both")
        return self

    def target(self) -> str:
        return self.url

    def host_use(self) -> str | None:
        return "an address of the machine itself" if is_local(urlsplit(self.url).hostname or "") else None

    def load_client(self) -> object:
        return client(self.ca_pem)

    def signing(self) -> dict[str, Any]:
        """The arguments with which a request signs in."""
        headers = self.headers | ({"Authorization": f"Bearer {self.token.strip()}"} if self.token else {})
        return {"headers": headers, "auth": (self.username, self.password) if self.username else None}

    def webhdfs(self, path: str) -> str:
        """The address of a path in HDFS, where this leads to a NameNode or its gateway."""
        return self.url.rstrip("/").removesuffix("/webhdfs/v1") + "/webhdfs/v1" + quote(path)

    def probe(self) -> str:
        with client(self.ca_pem) as web, web.stream("GET", self.url, **self.signing()) as response:
            # The root of an API often has no page, which says nothing against the connection.
            if response.is_error and response.status_code not in (404, 405):
                raise Unreachable(status(response))
            return status(response)


def is_local(host: str) -> bool:
    """Whether what answers there takes a request for one of this machine's own. Looks no name up."""
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return f".{host.lower()}".rstrip(".").endswith(".localhost")
    address = getattr(address, "ipv4_mapped", None) or address
    return address.is_loopback or address.is_link_local or address.is_unspecified or str(address) in METADATA


def client(ca_pem: str) -> "httpx.Client":
    """Follows no redirect, so credentials go only where the connection says."""
    import httpx

    return httpx.Client(verify=_shared_tls(ca_pem), timeout=PATIENCE)


def status(response: "httpx.Response") -> str:
    return f"{response.url} answered {response.status_code} {response.reason_phrase}."


def succeeded(response: "httpx.Response") -> "httpx.Response":
    if not response.is_success:
        raise Unreachable(status(response))
    return response
