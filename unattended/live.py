"""Serves the read-only live page of a database's hunts, at a URL that holds a secret."""

import errno
import hmac
import ipaddress
import logging
import secrets
import socket
import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from threading import Lock
from typing import Self
from wsgiref.types import StartResponse, WSGIEnvironment

import psutil
from waitress.server import create_server

from ..catalog.home import settings_folder
from ..catalog.report.live_page import SECONDS_BETWEEN_UPDATES, live_page
from ..wording.errors import WorkError, whole_number
from .settings import write_private

_USUAL_PORT, _THIS_MACHINE = 8344, "127.0.0.1"
_HOME_NETWORKS = ("192.168.0.0/16", "10.0.0.0/8", "172.16.0.0/12")  # the likeliest first
_HEADERS = [
    ("Content-Type", "text/html; charset=utf-8"),
    ("Cache-Control", "no-store"),
    ("Referrer-Policy", "no-referrer"),
]


def _address_at_home() -> str:
    """Returns this machine's IPv4 address in a private network, such as 192.168.x.x. It raises if
    there is none, rather than serve the page at a public address."""
    states = psutil.net_if_stats()
    addresses = [
        one.address
        for name, listed in psutil.net_if_addrs().items()
        for one in listed
        if one.family == socket.AF_INET and name in states and states[name].isup
    ]
    for network in map(ipaddress.ip_network, _HOME_NETWORKS):
        for address in addresses:
            if ipaddress.ip_address(address) in network:
                return address
    raise WorkError("--lan needs a home network, and this machine has no address in one")


def _secret() -> str:
    """Returns the secret part of the URL. It is saved, so that a bookmark keeps working."""
    file = settings_folder() / "watch-secret"
    with suppress(OSError):
        if len(kept := file.read_text("ascii", "replace")) >= 20 and kept.isalnum():
            return kept
    secret = secrets.token_hex(16)
    with suppress(OSError):
        write_private(file, secret.encode())
    return secret


def _bound(hosts: list[str], port: int) -> list[socket.socket]:
    """Returns a listening socket for each host, all on one port. Port 0 means any free one."""
    sockets = [first := socket.create_server((hosts[0], port))]
    try:
        return sockets + [
            socket.create_server((host, first.getsockname()[1])) for host in hosts[1:]
        ]
    except OSError:
        first.close()
        raise


class LiveServer:
    """The page's web server. `addresses` has the page's URL on this machine, and with
    `is_for_the_home` a second one, which other devices in the home network can open."""

    def __init__(self, db: Path, port: int | None = None, is_for_the_home: bool = False) -> None:
        hosts = [_THIS_MACHINE, *([_address_at_home()] if is_for_the_home else [])]
        wanted = _USUAL_PORT if port is None else whole_number("--port", port, 0, 65_535)
        try:
            sockets = _bound(hosts, wanted)
        except OSError as error:
            if port is not None:
                cause = "it is in use" if error.errno == errno.EADDRINUSE else error.strerror
                raise WorkError(f"the port {port} cannot be used: {cause}") from None
            sockets = _bound(hosts, 0)
        self._db, self._path = db, f"/{_secret()}/"
        self._page, self._stale_at, self._lock = b"", 0.0, Lock()
        self.addresses = ["http://{}:{}".format(*one.getsockname()) + self._path for one in sockets]
        logging.getLogger("waitress").setLevel(logging.ERROR)
        self._server = create_server(self._answer, sockets=sockets, threads=2, ident="bmn")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._server.close()

    def serve(self) -> None:
        self._server.run()

    def _answer(self, request: WSGIEnvironment, start: StartResponse) -> Iterable[bytes]:
        is_ours = hmac.compare_digest(request["PATH_INFO"].encode(), self._path.encode())
        if not is_ours or request["REQUEST_METHOD"] not in ("GET", "HEAD"):
            start("404 Not Found", _HEADERS)
            return [b"There is no such page. `bmn watch` prints its address."]
        with self._lock:  # however many are watching, the database is read only so often
            if time.monotonic() >= self._stale_at:
                self._page = live_page(self._db).encode(errors="replace")
                self._stale_at = time.monotonic() + SECONDS_BETWEEN_UPDATES / 2
        start("200 OK", _HEADERS)
        return [self._page]
