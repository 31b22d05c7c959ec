"""Who may use the service, and how much of it."""

from dataclasses import dataclass, field
from ipaddress import ip_address


@dataclass(frozen=True)
class ServerSettings:
    """`max_characters` counts all the texts of one request."""

    api_key: str | None = field(repr=False)
    max_characters: int

    @property
    def max_body(self) -> int:
        """In bytes. A character takes up to 12 once it is escaped."""
        return 12 * self.max_characters + 4096


def is_loopback(host: str) -> bool:
    """Whether a name or an address can mean only this machine."""
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"
