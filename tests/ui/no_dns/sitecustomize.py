"""Python loads this into the program under test and its children, so they ask no name server."""

import socket

_resolve = socket.getaddrinfo


def _loopback_only(host, *args, **kwargs):
    if host not in (None, "localhost", "127.0.0.1", "0.0.0.0"):
        raise socket.gaierror(socket.EAI_NONAME, "Name or service not known")
    return _resolve(host, *args, **kwargs)


socket.getaddrinfo = _loopback_only
