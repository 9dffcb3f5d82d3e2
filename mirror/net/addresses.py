"""Keeps a public site from leading us to loopback, private or link-local addresses."""

import contextlib
import ipaddress
import socket
from collections.abc import Iterable

_NAT64 = ipaddress.ip_network("64:ff9b::/96")


class PrivateAddressError(Exception):
    """Not an OSError, so that urllib3 lets it through unchanged."""


def is_public(address: str) -> bool:
    parsed = ipaddress.ip_address(address.partition("%")[0])
    if isinstance(parsed, ipaddress.IPv6Address):
        if parsed.is_site_local:
            return False
        translated = ipaddress.IPv4Address(parsed.packed[-4:]) if parsed in _NAT64 else None
        parsed = parsed.ipv4_mapped or parsed.sixtofour or translated or parsed
    return parsed.is_global and not (parsed.is_multicast or parsed.is_reserved)


class AddressGuard:
    """The first answer for a start host decides whether the crawl is of a private site."""

    def __init__(self, start_hosts: Iterable[str], allow_private: bool) -> None:
        self._undecided = {_bare(host) for host in start_hosts}
        self._allow_private = allow_private
        self._answering: dict[str, str] = {}

    def prefer(self, host: str, address: str) -> None:
        """This address of the host has answered, so it comes first from now on."""
        self._answering[host] = address

    def resolve(self, host: str, port: int) -> list[str]:
        """The addresses that may be connected to. Connect to these, not to the name again."""
        answers = socket.getaddrinfo(host.strip("[]"), port, type=socket.SOCK_STREAM)
        addresses = list(dict.fromkeys(str(answer[4][0]) for answer in answers))
        addresses.sort(key=lambda address: address != self._answering.get(host))
        public = [address for address in addresses if is_public(address)]
        if _bare(host) in self._undecided:
            self._allow_private |= not public
            self._undecided.discard(_bare(host))
        elif not public and not self._allow_private:
            self._decide()
        if self._allow_private:
            return addresses
        if not public:
            raise PrivateAddressError(host)
        return public

    def _decide(self) -> None:
        """A resumed crawl may need nothing more from its start host, but is judged by it."""
        for host in list(self._undecided):
            with contextlib.suppress(socket.gaierror, UnicodeError, PrivateAddressError):
                self.resolve(host, 0)

    def check_proxied(self, host: str) -> None:
        """A proxy does the connecting, so judge by our own resolver where it knows the name."""
        try:
            self.resolve(host, 0)
        except (socket.gaierror, UnicodeError):
            self._undecided.discard(_bare(host))


def _bare(host: str) -> str:
    return host.strip("[]").rstrip(".")
