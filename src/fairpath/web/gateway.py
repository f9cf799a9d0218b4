"""Between the network and Django: a request is handed over only once all of it has arrived.

Waiting happens on Granian's event loop, so a phone that loses its signal holds up nobody.
"""

import asyncio
import codecs
import json
import sys
from concurrent.futures import Executor
from dataclasses import dataclass
from http import HTTPStatus
from io import BytesIO
from typing import Any

from django.core.handlers.wsgi import WSGIHandler
from django.utils.http import parse_header_parameters
from granian.rsgi import RSGIProtocolClosed, RSGIReadError, Scope

from fairpath.web.site import MOST_REQUEST_BYTES

_SECONDS_FOR_A_BODY = 60
# Django would decode with any of Python's codecs, and some of those fail or do not give text.
_CHARSETS = ("utf-8", "ascii", "iso8859-1", "cp1252")


@dataclass(frozen=True)
class _Reply:
    status: int
    headers: list[tuple[str, str]]
    body: bytes


class _RefusedError(Exception):
    def __init__(self, status: HTTPStatus, part: str, message: str) -> None:
        problem = json.dumps({"detail": [{"loc": [part], "msg": message}]})
        self.reply = _Reply(status, [("Content-Type", "application/json")], problem.encode())


class Gateway:
    """A Django site as an application of RSGI, Granian's own interface."""

    def __init__(self, site: WSGIHandler, threads: Executor | None = None) -> None:
        """A site that waits for a database needs `threads`. Others are quicker without."""
        self._site, self._threads = site, threads

    async def __rsgi__(self, scope: Scope, protocol: Any) -> None:
        try:
            environ = _environ(scope)
            _check_charset(environ.get("CONTENT_TYPE", ""))
            body = await _body(protocol, environ)
        except _RefusedError as refusal:
            reply = refusal.reply
        else:
            environ |= {"wsgi.input": BytesIO(body), "CONTENT_LENGTH": str(len(body))}
            if self._threads:
                reply = await asyncio.wrap_future(self._threads.submit(self._answer, environ))
            else:
                reply = self._answer(environ)
        protocol.write_bytes(reply.status, reply.headers, reply.body)

    def _answer(self, environ: dict[str, Any]) -> _Reply:
        headers: list[tuple[str, str]] = []

        def start_response(status: str, given: list[tuple[str, str]]) -> None:
            headers.extend((name, value.strip()) for name, value in given)

        response: Any = self._site(environ, start_response)  # type: ignore[arg-type]
        try:
            return _Reply(response.status_code, headers, b"".join(response))
        finally:
            response.close()


def _environ(scope: Scope) -> dict[str, Any]:
    host, _, port = scope.server.rpartition(":")
    environ: dict[str, Any] = {
        "REQUEST_METHOD": scope.method,
        # WSGI holds an address's bytes as Latin-1.
        "PATH_INFO": scope.path.encode().decode("latin-1"),
        "QUERY_STRING": scope.query_string.encode().decode("latin-1"),
        "SERVER_NAME": host,
        "SERVER_PORT": port,
        "wsgi.url_scheme": scope.scheme,
        "wsgi.errors": sys.stderr,
    }
    for name, value in scope.headers.items():
        if "_" in name:  # it could pose as a header that the proxy sets
            continue
        key = name.upper().replace("-", "_")
        if key not in ("CONTENT_TYPE", "CONTENT_LENGTH"):
            key = f"HTTP_{key}"
        separator = "; " if key == "HTTP_COOKIE" else ","
        environ[key] = environ[key] + separator + value if key in environ else value
    return environ


def _check_charset(content_type: str) -> None:
    try:
        _, parameters = parse_header_parameters(content_type)
        readable = codecs.lookup(parameters.get("charset", "utf-8")).name in _CHARSETS
    except LookupError, ValueError:
        readable = False
    if not readable:
        message = "The charset in Content-Type cannot be read. Send UTF-8."
        raise _RefusedError(HTTPStatus.BAD_REQUEST, "header", message)


async def _body(protocol: Any, environ: dict[str, Any]) -> bytes:
    declared = int(environ.get("CONTENT_LENGTH", "0").partition(",")[0])
    _check_size(declared)
    if environ["REQUEST_METHOD"] in ("GET", "HEAD"):
        return b""
    # One read is quicker than several, but only a declared length limits what it takes in.
    is_bounded = declared > 0 and "HTTP_TRANSFER_ENCODING" not in environ
    try:
        async with asyncio.timeout(_SECONDS_FOR_A_BODY):
            body: bytes = await (protocol.read() if is_bounded else _in_chunks(protocol))
    except TimeoutError, RSGIProtocolClosed, RSGIReadError:
        whole = False
    else:
        whole = len(body) >= declared
    if not whole:  # half a form must not be stored as someone's answers
        message = "The request did not arrive whole. Send it again."
        raise _RefusedError(HTTPStatus.REQUEST_TIMEOUT, "body", message)
    return body


async def _in_chunks(protocol: Any) -> bytes:
    body = bytearray()
    async for chunk in protocol.reader():
        body += chunk
        _check_size(len(body))
    return bytes(body)


def _check_size(size: int) -> None:
    if size > MOST_REQUEST_BYTES:
        message = f"A request may hold up to {MOST_REQUEST_BYTES:,} bytes."
        raise _RefusedError(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, "body", message)
