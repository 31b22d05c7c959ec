"""Puts the service on an address."""

import socket
from contextlib import suppress

import uvicorn
from fastapi import FastAPI

from smt.errors import SmtError
from smt.server.settings import ServerSettings, is_loopback

_SHORTEST_KEY = 16
_MAKE_KEY = "python -c 'import secrets; print(secrets.token_urlsafe())'"


def listen(host: str, port: int, settings: ServerSettings) -> socket.socket:
    """Port 0 takes any free one."""
    if not is_loopback(host) and len(settings.api_key or "") < _SHORTEST_KEY:
        raise SmtError(
            f"Other machines can reach {host}, so it needs an API key of at least {_SHORTEST_KEY} characters. "
            f"Put one in SMT_API_KEY; {_MAKE_KEY} makes one."
        )
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise SmtError(f"Cannot listen on {host}, port {port} ({error}). Choose another --host or --port.") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)  # or an answer's body waits 40 ms behind its head
    return listener


def url_of(listener: socket.socket) -> str:
    host, port, *_ = listener.getsockname()
    return f"http://[{host}]:{port}/" if ":" in host else f"http://{host}:{port}/"


def run(app: FastAPI, listener: socket.socket) -> None:
    """Until Ctrl-C or SIGTERM, after which the requests in hand are answered."""
    # There is no access log, since a client may put its text and its key in the URL.
    config = uvicorn.Config(app, access_log=False, log_level="warning", ws="none", proxy_headers=False)
    with suppress(KeyboardInterrupt):
        uvicorn.Server(config).run([listener])
