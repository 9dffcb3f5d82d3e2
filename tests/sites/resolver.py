"""A stand-in for DNS and the network. Whatever address a name is given, loopback answers."""

import socket

import pytest


class Resolver:
    def __init__(self, closed_port):
        self.dialled = []  # Each (address, port) that a connection was opened for.
        self._names = {}
        self._ports = {}
        self._closed_port = closed_port

    def host(self, name, site, address="127.0.0.1"):
        """Make a Site answer as `name`, on the default port of its scheme."""
        self._names[name] = address
        self._ports[address, 443 if site.url.startswith("https") else 80] = site.server_port

    def getaddrinfo(self, host, port, *args, **kwargs):
        known = {"127.0.0.1", *self._names.values()}
        address = host if host in known else self._names.get(host)
        if address is None:
            raise socket.gaierror(socket.EAI_NONAME, "Name or service not known")
        return [(socket.AF_INET, socket.SOCK_STREAM, 6, "", (address, port))]

    def route(self, target):
        self.dialled.append(target)
        is_direct = target[0] == "127.0.0.1" and target[1] not in (80, 443)
        return "127.0.0.1", target[1] if is_direct else self._ports.get(target, self._closed_port)


@pytest.fixture
def resolver(loopback_only, monkeypatch):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))  # Ours, and not listening.
        stand_in = Resolver(closed.getsockname()[1])
        connect = socket.socket.connect
        monkeypatch.setattr(socket, "getaddrinfo", stand_in.getaddrinfo)
        monkeypatch.setattr(
            socket.socket, "connect", lambda sock, target: connect(sock, stand_in.route(target))
        )
        yield stand_in
